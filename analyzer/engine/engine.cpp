#include "analyzer/engine/engine.h"

#include "analyzer/compile/recipe.h"
#include "analyzer/trials/conflict_fixes.h"

namespace culens {

std::int64_t Engine::analyze(const AnalyzeRequest& request, Cancellation& cancellation) {
  return analyzeProject(*this, files_, request, cancellation);
}

Assessment Engine::previewKernels(AnalyzeRequest request, const std::string& pattern, Cancellation& cancellation) {
  return previewProjectKernels(*this, files_, std::move(request), pattern, cancellation);
}

Tuning Engine::tune(const Run& run, const KernelResult& result, TuneRequest request, Cancellation& cancellation,
                    const ProgressListener& on_progress) {
  const Settings& settings = project().settings;
  if (!request.jobs)
    request.jobs = settings.jobs;
  if (!request.timeout_seconds)
    request.timeout_seconds = settings.timeout_seconds;
  CompileContext context(&store(), files_, run.info.root,
                         {.device_only = true, .timeout_seconds = request.timeout_seconds}, cancellation);
  return tuneKernel(store(), context, run, result, settings, request, on_progress);
}

ConflictFixes Engine::fixConflicts(const Run& run, const KernelResult& result, const LaunchInputs& inputs,
                                   Cancellation& cancellation) {
  const Settings& settings = project().settings;
  CompileContext context(&store(), files_, run.info.root,
                         {.device_only = true, .timeout_seconds = settings.timeout_seconds}, cancellation);
  const Recipe recipe = Recipe::deserialize(store().loadRecipe(run.info.id, result.unit->name));
  return culens::fixConflicts(context, makeInvocation(recipe.command, {recipe.archs}), result,
                              ptxIfStored(store(), result.target()), inputs, settings);
}

} // namespace culens

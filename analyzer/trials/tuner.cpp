#include "analyzer/trials/tuner.h"

#include "analyzer/compile/recipe.h"
#include "analyzer/compile/run_each.h"
#include "analyzer/findings/rules.h"
#include "analyzer/findings/trials.h"
#include "analyzer/support/error.h"
#include "analyzer/trials/trial_plans.h"

namespace culens {
namespace {

void requireOccupancy(const KernelResult& result) {
  const Kernel& kernel = *result.kernel;
  if (!kernel.registers)
    throw Error("{} has no machine code for {}, so there is nothing to tune; run `culens analyze` with `--arch "
                "sm_{}` first",
                kernel.family, kernel.arch, archNumber(kernel.arch));
  if (limitsOf(kernel.arch) == nullptr || !result.occupancy)
    throw Error("culens does not know the limits of {}, so it cannot tune {} for it", kernel.arch, kernel.family);
}

void requireSuitableCompiler(const Invocation& invocation, const KernelResult& result,
                             const TuneRequest& request) {
  const DriverTraits& compiler = invocation.driver->traits;
  const std::string unit = result.unit->name.display();
  if (compiler.takes_ptx && !request.sweep.empty())
    throw Error(
        "{} is PTX, which has no macros, constants or templates; leave out -D and --set to try register caps",
        unit);
  if (!compiler.takes_ptx && !compiler.compiles_slices)
    throw Error("tuning needs nvcc, and {} is compiled by {}; run `culens analyze` with `--compiler nvcc` first",
                unit, compiler.name);
  if (!compiler.takes_ptx && !result.kernel->line)
    throw Error("the definition of {} was not located; run `culens analyze` without --figures-only first",
                result.kernel->family);
}

} // namespace

std::string ptxIfStored(Store& store, const Target& target) {
  try {
    return store.loadBlob(target.ptx.value_or(""));
  } catch (const Error&) {
    return "";
  }
}

Tuning tuneKernel(Store& store, CompileContext& context, const Run& run, const KernelResult& result,
                  const Settings& settings, const TuneRequest& request, const ProgressListener& on_progress) {
  const Kernel& kernel = *result.kernel;
  requireOccupancy(result);
  const Recipe recipe = Recipe::deserialize(store.loadRecipe(run.info.id, result.unit->name));
  Invocation invocation = makeInvocation(recipe.command, {recipe.archs});
  requireSuitableCompiler(invocation, result, request);

  TrialCompiler compiler(context, std::move(invocation), result,
                         request.whole_unit ? "" : ptxIfStored(store, result.target()), settings);
  TrialJudge judge(compiler, request);
  const Figure memory = store.pastCosts(result.unit->name.file)[{Phase::cicc, kernel.arch}].peak_rss_bytes;
  // Clang reads the source for each trial of a sweep, and needs more than cicc.
  const std::int64_t trial_bytes = std::max(memory.value_or(0), request.sweep.empty() ? 0 : std::int64_t{1} << 30);
  const TuningJob job{compiler, judge, request,
                      [&](std::size_t count, const std::function<void(std::size_t)>& work) {
                        const auto unless_stopped = [&](std::size_t index) {
                          if (!context.cancellation.requested())
                            work(index);
                        };
                        runEach(count, kernel.family, capacityFor(request.jobs, std::nullopt), on_progress,
                                unless_stopped, trial_bytes);
                      }};

  Tuning tuning{kernel.id,   kernel.name, kernel.file,
                kernel.line, kernel.arch, result.target().linkage != Linkage::whole};
  tuning.short_name = shortNameOf(result);
  (request.sweep.empty() ? tryAttributes : sweepSettings)(job, tuning);
  markFrontier(tuning.trials);
  if (const OptionalText problem = judge.predictionProblem())
    tuning.bound_note = fmt::format("The bounds could not be predicted: {}.", *problem);
  else
    rankByBound(tuning);
  return tuning;
}

} // namespace culens

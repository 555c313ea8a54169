#include "analyzer/compile/step_cache.h"

#include "analyzer/support/text.h"

#include <algorithm>

namespace culens {
namespace {

/// What later steps or culens read. The object file and cicc's by-products would only fill the store.
bool isWorthKeeping(const Plan& plan, const PlannedStep& step, const fs::path& output) {
  if (step.phase == Phase::host_compile)
    return false;
  const bool is_stub = output.string().ends_with(".stub.c");
  return output == step.product || is_stub || std::ranges::any_of(plan.steps, [&](const PlannedStep& later) {
           return std::ranges::count(later.inputs, output) > 0;
         });
}

} // namespace

bool runsOpaqueTool(const Compilation& compilation, const PlannedStep& step) {
  // A host compiler is often a script, and is asked about itself instead.
  if (step.phase == Phase::preprocess || step.phase == Phase::host_compile)
    return false;
  const auto program =
      findProgram(step.arguments.front(), compilation.plan.variable("PATH"), compilation.invocation.directory);
  return program && isScript(*program);
}

bool isCacheable(const Compilation& compilation, const PlannedStep& step) {
  // Preprocessing always runs: it is what finds out whether an edit reaches the later steps.
  return step.phase != Phase::preprocess && !compilation.traits().hides_includes &&
         !runsOpaqueTool(compilation, step);
}

Digest stepKey(const Compilation& compilation, const PlannedStep& step) {
  KeyBuilder key;
  key.add("command", compilation.describe(step.arguments))
      .add("directory", compilation.invocation.directory.string());
  for (const std::string& variable : compileEnvironment())
    key.add("variable", variable);
  for (const fs::path& file : compilation.filesUsedBy(step))
    if (const auto state = compilation.context.files.stateOf(file))
      key.add("file", state->digest);
  for (const fs::path& input : step.inputs)
    key.add("input", digestOfFile(input).value_or(""));
  // An entry made with --device-only lacks what the host's steps read.
  for (const fs::path& output : step.outputs)
    if (isWorthKeeping(compilation.plan, step, output))
      key.add("output", output.filename().string());
  return key.finish();
}

std::optional<StepResult> restoreStep(Compilation& compilation, const Digest& key) {
  Store& store = *compilation.context.cache;
  const std::optional<CachedStep> cached = store.cachedStep(key);
  if (!cached)
    return std::nullopt;
  std::string log;
  std::map<std::string, std::string> outputs;
  try {
    log = store.loadBlob(cached->log);
    for (const auto& [name, digest] : cached->outputs)
      outputs[name] = store.loadBlob(digest);
  } catch (const Error&) {
    // The step runs again, and storing its outputs mends the damaged ones.
    return std::nullopt;
  }
  for (const auto& [name, digest] : cached->outputs) {
    writeFile(compilation.folder() / fs::path(name).filename(), outputs[name]);
    compilation.markStored(digest);
  }
  return StepResult{.status = Status::ok,
                    .log = replaceAll(log, "$JOB/", compilation.folder().string() + "/"),
                    .output_bytes = cached->output_bytes};
}

CachedStep cacheEntryOf(Compilation& compilation, const PlannedStep& step, const Digest& key,
                        const StepResult& result) {
  CachedStep entry{key, compilation.keep(replaceAll(result.log, compilation.folder().string(), "$JOB")),
                   result.output_bytes};
  for (const fs::path& output : step.outputs)
    if (isWorthKeeping(compilation.plan, step, output) && isFile(output))
      entry.outputs[output.filename()] = compilation.keep(readFile(output));
  return entry;
}

} // namespace culens

#include "analyzer/compile/step_runner.h"

#include "analyzer/formats/ptxas_log.h"
#include "analyzer/support/machine.h"
#include "analyzer/support/text.h"
#include "analyzer/toolchain/drivers.h"
#include "analyzer/toolchain/nvcc_whole.h"

#include <fmt/core.h>

#include <algorithm>

namespace culens {
namespace {

Figure sizeOf(const std::optional<fs::path>& file) {
  std::error_code error;
  const auto size = static_cast<std::int64_t>(fs::file_size(file.value_or(""), error));
  return error ? Figure() : size;
}

/// What later steps or culens read. The object file and cicc's by-products would only fill the store.
bool isWorthKeeping(const Plan& plan, const PlannedStep& step, const fs::path& output) {
  if (step.phase == Phase::host_compile)
    return false;
  const bool is_stub = output.string().ends_with(".stub.c");
  return output == step.product || is_stub || std::ranges::any_of(plan.steps, [&](const PlannedStep& later) {
           return std::ranges::count(later.inputs, output) > 0;
         });
}

Digest keyOf(const Workspace& workspace, const PlannedStep& step) {
  KeyBuilder key;
  key.add("command", workspace.describe(step.arguments)).add("directory", workspace.invocation.directory.string());
  for (const char* name : compileEnvironmentNames())
    key.add(name, environmentValue(name));
  for (const fs::path& file : workspace.filesUsedBy(step))
    if (const auto state = workspace.context.files.stateOf(file))
      key.add("file", state->digest);
  for (const fs::path& input : step.inputs)
    key.add("input", digestOfFile(input).value_or(""));
  // An entry made with --device-only lacks what the host's steps read.
  for (const fs::path& output : step.outputs)
    if (isWorthKeeping(workspace.plan, step, output))
      key.add("output", output.filename().string());
  return key.finish();
}

StepResult restore(Workspace& workspace, const CachedStep& cached) {
  Store& store = workspace.context.store;
  for (const auto& [name, digest] : cached.outputs) {
    writeFile(workspace.folder() / fs::path(name).filename(), store.loadBlob(digest));
    workspace.markStored(digest);
  }
  return {.status = Status::ok,
          .log = replaceAll(store.loadBlob(cached.log), "$JOB/", workspace.folder().string() + "/"),
          .output_bytes = cached.output_bytes};
}

CachedStep cacheEntryOf(Workspace& workspace, const PlannedStep& step, const Digest& key,
                        const StepResult& result) {
  CachedStep entry{key, workspace.keep(replaceAll(result.log, workspace.folder().string(), "$JOB")),
                   result.output_bytes};
  for (const fs::path& output : step.outputs)
    if (isWorthKeeping(workspace.plan, step, output) && isFile(output))
      entry.outputs[output.filename()] = workspace.keep(readFile(output));
  return entry;
}

} // namespace

fs::path timeTraceFile(const Workspace& workspace, int index) {
  return workspace.folder() / fmt::format("trace-{}.json", index);
}

void runStep(Workspace& workspace, int index) {
  CompileContext& context = workspace.context;
  const PlannedStep& step = workspace.plan.step(index);
  StepResult& result = workspace.results[static_cast<std::size_t>(index)];
  if (context.cancellation.requested() ||
      std::ranges::any_of(step.after, [&](int earlier) { return workspace.result(earlier).status != Status::ok; }))
    return;

  // Preprocessing always runs: it is what finds out whether an edit reaches the later steps.
  // So does NVRTC, which does not say what it reads.
  const bool cacheable = step.phase != Phase::preprocess && step.phase != Phase::nvrtc;
  const bool traced = context.options.trace && (step.phase == Phase::cicc || step.phase == Phase::clang);
  const Digest key = cacheable ? keyOf(workspace, step) : "";
  if (cacheable && context.options.use_cache && !traced)
    if (const auto cached = context.store.cachedStep(key)) {
      result = restore(workspace, *cached);
      return;
    }

  Command command = workspace.commandFor(step.arguments);
  // What nvcc's --fdevice-time-trace passes to cicc. That option itself adds steps to the plan that write
  // elsewhere.
  if (traced && step.phase == Phase::cicc)
    command.arguments.insert(command.arguments.end(),
                             {"--device-time-trace", timeTraceFile(workspace, index), "--use-trace-pid", "7"});
  if (traced && step.phase == Phase::clang)
    command.arguments = tracedClangStep(workspace.plan, step, timeTraceFile(workspace, index));
  const double start_ms = context.elapsedMs();
  result = stepResultOf(runProcess(command, context.limits()), index, start_ms);
  if (result.status != Status::ok)
    return;
  result.output_bytes = sizeOf(step.product);
  if (cacheable)
    result.cache_entry = cacheEntryOf(workspace, step, key, result);
}

void runWhole(Workspace& workspace) {
  Command command = workspace.commandFor(workspace.plan.step(0).arguments);
  command.arguments.insert(command.arguments.end(), {"--time", workspace.folder() / times_file_name});
  const double start_ms = workspace.context.elapsedMs();
  adoptWhole(workspace, runProcess(command, workspace.context.limits()), start_ms);
}

void adoptWhole(Workspace& workspace, const ProcessResult& process, double start_ms) {
  const fs::path times = workspace.folder() / times_file_name;
  const StepResult whole = stepResultOf(process, 0, start_ms);
  workspace.results = {whole};

  const std::vector<TimedStep> steps = parseStepTimes(isFile(times) ? readFile(times) : "", workspace.folder());
  addTimedSteps(workspace.plan, steps);
  std::vector<std::string_view> ptxas_logs = splitPtxasLogs(whole.log);
  for (const TimedStep& step : steps) {
    StepResult result{.status = Status::ok,
                      .output_bytes = sizeOf(step.output),
                      .sample = Sample{static_cast<int>(workspace.results.size()), start_ms, step.wall_ms}};
    if (step.phase == Phase::ptxas && !ptxas_logs.empty()) {
      // With --threads, the logs and the times may come in different orders.
      auto log = std::ranges::find_if(ptxas_logs, [&](std::string_view text) {
        return contains(text, " for '" + step.arch.value_or("") + "'");
      });
      log = log != ptxas_logs.end() ? log : ptxas_logs.begin();
      result.log = *log;
      ptxas_logs.erase(log);
    }
    start_ms += step.wall_ms;
    workspace.results.push_back(std::move(result));
  }
  // Its parts have samples of their own, and time must not count twice.
  if (!steps.empty())
    workspace.results.front().sample.reset();
}

} // namespace culens

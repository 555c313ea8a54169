#include "analyzer/compile/workspace.h"

#include "analyzer/support/error.h"
#include "analyzer/support/text.h"
#include "analyzer/toolchain/drivers.h"

namespace culens {

Workspace::Workspace(CompileContext& shared, Invocation command, const std::optional<fs::path>& files_at)
    : context(shared), invocation(std::move(command)), own_folder_(files_at ? nullptr : new TemporaryFolder()),
      folder_(files_at ? *files_at : own_folder_->path()), driver_(invocation.commandIn(folder())) {
  const double start_ms = context.elapsedMs();
  makePlan();
  if (refused() || plan.not_understood)
    plan.steps = {{.phase = invocation.driver == Driver::clang ? Phase::clang : Phase::nvcc,
                   .arguments = driver_.arguments}};
  else
    for (const auto& [name, value] : plan.environment)
      driver_.environment[name] = value;
  results.resize(plan.steps.size());
  if (refused()) {
    results.front() = stepResultOf(dry_run_, 0, start_ms);
    results.front().log = driverMessages();
  }
}

void Workspace::makePlan() {
  if (invocation.driver == Driver::nvrtc || invocation.driver == Driver::ptxas) {
    plan = (invocation.driver == Driver::nvrtc ? planNvrtc : planPtx)(invocation, folder());
    return;
  }
  const bool by_clang = invocation.driver == Driver::clang;
  Command dry_run = driver_;
  dry_run.arguments.emplace_back(by_clang ? "-###" : "--dryrun");
  dry_run_ = runProcess(dry_run, context.limits());
  try {
    if (!refused())
      plan = (by_clang ? parseClangPlan : parsePlan)(dry_run_.errors, folder(), context.options.device_only);
  } catch (const Error& reason) {
    dry_run_.code = 1;
    dry_run_.errors += fmt::format("error: {}\n", reason.what());
  }
}

std::string Workspace::driverMessages() const {
  std::string messages;
  for (const std::string_view line : splitLines(dry_run_.errors))
    if (!line.starts_with("#$ ") && !line.starts_with(" \""))
      messages.append(line).append("\n");
  return messages;
}

Command Workspace::commandFor(std::vector<std::string> arguments) const {
  Command command{std::move(arguments), driver_.directory, driver_.environment};
  context.overlay->applyTo(command);
  return command;
}

std::string Workspace::describe(const std::vector<std::string>& arguments) const {
  return replaceAll(quoteCommand(arguments), folder().string(), "$JOB");
}

std::vector<fs::path> Workspace::filesUsedBy(const PlannedStep& step) const {
  const auto program = findProgram(step.arguments.front(), plan.variable("PATH"), invocation.directory);
  if (!program)
    return {};
  std::vector<fs::path> files{program->lexically_normal()};
  if (step.phase == Phase::cicc)
    files.push_back(resolvePath("libdevice.10.bc", plan.variable("NVVMIR_LIBRARY_DIR")));
  if (step.phase == Phase::preprocess || step.phase == Phase::host_compile)
    if (const auto back_end = context.hostCompilerAt(files.front()).back_end)
      files.push_back(*back_end);
  const fs::path source = resolvePath(invocation.source, invocation.directory);
  for (const std::string& argument : step.arguments) {
    // Such as `--options-file=NAME` or `@NAME`, passed through to the tool.
    const fs::path named = invocation.directory / argument.substr(argument.find_first_of("=@") + 1);
    if (isFile(named) && !isWithin(named, folder()) && resolvePath(named, "/") != source)
      files.push_back(named);
  }
  return files;
}

std::optional<fs::path> Workspace::hostCompiler() const {
  const PlannedStep* step = plan.not_understood ? nullptr : plan.firstStep(Phase::preprocess);
  const std::vector<fs::path> files = step != nullptr ? filesUsedBy(*step) : std::vector<fs::path>();
  return files.empty() ? std::nullopt : std::optional(files.front());
}

Digest Workspace::keep(std::string_view bytes) {
  const Digest digest = digestOf(bytes);
  std::unique_lock lock(mutex_);
  if (kept_.insert(digest).second) {
    lock.unlock();
    Blob blob = packBlob(bytes);
    lock.lock();
    blobs_.push_back(std::move(blob));
  }
  return digest;
}

void Workspace::markStored(const Digest& digest) {
  const std::scoped_lock lock(mutex_);
  kept_.insert(digest);
}

StepResult stepResultOf(const ProcessResult& process, int step, double start_ms) {
  using enum ProcessResult::Ending;
  if (process.ending == cancelled)
    return {};
  const Status failure = process.ending == timed_out ? Status::timeout : Status::failed;
  return {.status = process.succeeded() ? Status::ok : failure,
          .log = process.output + process.errors,
          .ending = process.describeEnding(),
          .sample = Sample{step, start_ms, process.wall_ms, process.cpu_ms, process.peak_rss_bytes}};
}

} // namespace culens

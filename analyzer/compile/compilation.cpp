#include "analyzer/compile/compilation.h"

#include "analyzer/compile/step_cache.h"
#include "analyzer/formats/ptxas_log.h"
#include "analyzer/support/error.h"
#include "analyzer/support/text.h"
#include "analyzer/toolchain/nvcc_whole.h"

#include <algorithm>
#include <csignal>
#include <cstring>
#include <utility>

namespace culens {
namespace {

constexpr const char* times_file_name = "times.csv";

Figure sizeOf(const std::optional<fs::path>& file) {
  std::error_code error;
  const auto size = static_cast<std::int64_t>(fs::file_size(file.value_or(""), error));
  return error ? Figure() : size;
}

Plan movedPlan(Plan plan, const fs::path& from, const fs::path& to) {
  const auto move = [&](auto& text) { text = replaceAll(std::string(text), from.string(), to.string()); };
  const auto move_if_set = [&](auto& text) {
    if (text)
      move(*text);
  };
  move(plan.messages);
  for (auto& [name, value] : plan.environment)
    move_if_set(value);
  for (PlannedStep& step : plan.steps) {
    std::ranges::for_each(step.arguments, move);
    std::ranges::for_each(step.inputs, move);
    std::ranges::for_each(step.outputs, move);
    move_if_set(step.product);
  }
  for (PlannedTarget& target : plan.targets) {
    move_if_set(target.ptx);
    move_if_set(target.ir);
  }
  return plan;
}

} // namespace

Compilation::Compilation(CompileContext& shared, Invocation command, const std::optional<fs::path>& files_at)
    : context(shared), invocation(std::move(command)), own_folder_(files_at ? nullptr : new TemporaryFolder()),
      folder_(files_at ? *files_at : own_folder_->path()) {
  const double start_ms = context.elapsedMs();
  const auto ask = [&](const Command& dry_run) { return context.runner(dry_run, context.limits()); };
  plan = invocation.driver->plan(invocation, {folder_, context.options.device_only, ask});
  if (plan.refusal)
    requireRoom(folder_, *plan.refusal);
  if (own_folder_)
    for (const fs::directory_entry& file : fs::directory_iterator(folder_))
      if (!file.path().filename().string().starts_with('.'))
        planning_files_.push_back(file.path().filename());
  resetResults(start_ms);
}

Compilation::Compilation(const Compilation& original, std::unique_ptr<TemporaryFolder> folder)
    : context(original.context), invocation(original.invocation),
      plan(movedPlan(original.plan, original.folder_, folder->path())), own_folder_(std::move(folder)),
      folder_(own_folder_->path()), planning_files_(original.planning_files_) {
  for (const fs::path& name : planning_files_)
    writeFile(folder_ / name, readFile(original.folder_ / name));
  resetResults(context.elapsedMs());
}

Compilation Compilation::twin() const { return {*this, std::make_unique<TemporaryFolder>()}; }

void Compilation::resetResults(double start_ms) {
  results.assign(plan.steps.size(), {});
  if (plan.refusal) {
    results.front() = stepResultOf(*plan.refusal, 0, start_ms);
    results.front().log = plan.messages;
  }
}

const StepResult& Compilation::run(int step) {
  const PlannedStep& planned = plan.step(step);
  StepResult& outcome = results[static_cast<std::size_t>(step)];
  if (refused() || context.cancellation.requested() ||
      std::ranges::any_of(planned.after, [&](int earlier) { return result(earlier).status != Status::ok; }))
    return outcome;
  if (plan.not_understood) {
    Command command = commandFor(planned.arguments);
    invocation.addFlags(command, folder_, {"--time", folder_ / times_file_name});
    const double start_ms = context.elapsedMs();
    const ProcessResult nvcc = context.runner(command, context.limits());
    requireRoom(folder_, nvcc);
    readWhole(nvcc, start_ms);
    return results.front();
  }

  const std::vector<std::string> traced = context.options.trace
                                              ? invocation.driver->tracedStep(plan, planned, timeTraceFile(step))
                                              : std::vector<std::string>();
  const bool cacheable = context.cache != nullptr && isCacheable(*this, planned);
  const Digest key = cacheable ? stepKey(*this, planned) : "";
  if (cacheable && context.options.use_cache && traced.empty())
    if (std::optional<StepResult> restored = restoreStep(*this, key))
      return outcome = std::move(*restored);
  if (start(step, traced.empty() ? planned.arguments : traced, context.limits()).status == Status::ok && cacheable)
    outcome.cache_entry = cacheEntryOf(*this, planned, key, outcome);
  return outcome;
}

void Compilation::runAll() {
  // Counted first, since a whole run of nvcc adds steps that have already run.
  for (int step = 0, count = static_cast<int>(plan.steps.size()); step < count; ++step)
    run(step);
}

const StepResult& Compilation::runAgain(int step, const std::vector<std::string>& more_arguments,
                                        const ProcessLimits& limits) {
  std::vector<std::string> arguments = plan.step(step).arguments;
  arguments.insert(arguments.end(), more_arguments.begin(), more_arguments.end());
  return start(step, std::move(arguments), limits);
}

const StepResult& Compilation::start(int step, std::vector<std::string> arguments, const ProcessLimits& limits) {
  const double start_ms = context.elapsedMs();
  const ProcessResult process = context.runner(commandFor(std::move(arguments)), limits);
  requireRoom(folder_, process);
  StepResult& outcome = results[static_cast<std::size_t>(step)] = stepResultOf(process, step, start_ms);
  if (outcome.status == Status::ok)
    outcome.output_bytes = sizeOf(plan.step(step).product);
  return outcome;
}

void Compilation::adopt(std::vector<std::string> arguments, const ProcessResult& nvcc, double start_ms) {
  plan = {plan.environment, {{.phase = Phase::nvcc, .arguments = std::move(arguments)}}};
  readWhole(nvcc, start_ms);
}

void Compilation::readWhole(const ProcessResult& nvcc, double start_ms) {
  const fs::path times = folder() / times_file_name;
  const StepResult whole = stepResultOf(nvcc, 0, start_ms);
  results = {whole};

  const std::vector<TimedStep> steps = parseStepTimes(isFile(times) ? readFile(times) : "", folder());
  addTimedSteps(plan, steps, invocation.relocatable());
  std::vector<std::string_view> ptxas_logs = splitPtxasLogs(whole.log);
  for (const TimedStep& step : steps) {
    StepResult result{.status = Status::ok,
                      .output_bytes = sizeOf(step.output),
                      .sample = Sample{static_cast<int>(results.size()), start_ms, step.wall_ms}};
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
    results.push_back(std::move(result));
  }
  // Its parts have samples of their own, and time must not count twice.
  if (!steps.empty())
    results.front().sample.reset();
}

fs::path Compilation::timeTraceFile(int step) const { return folder_ / fmt::format("trace-{}.json", step); }

Command Compilation::commandFor(std::vector<std::string> arguments) const {
  Command command{std::move(arguments), invocation.directory, jobEnvironment(folder_)};
  // An nvcc that runs whole sets these itself, and would add to them a second time.
  if (!plan.not_understood)
    for (const auto& [name, value] : plan.environment)
      command.environment[name] = value;
  context.overlay->applyTo(command);
  return command;
}

std::string Compilation::describe(const std::vector<std::string>& arguments) const {
  return replaceAll(quoteCommand(arguments), folder().string(), "$JOB");
}

std::vector<fs::path> Compilation::filesUsedBy(const PlannedStep& step) const {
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
  // Such as `--options-file=NAME` or `@NAME`, passed through to the tool. One options file may name another.
  std::vector<std::string> words = step.arguments;
  for (std::size_t index = 0; index < words.size(); ++index) {
    const std::string word = words[index];
    const fs::path named = invocation.directory / word.substr(word.find_first_of("=@") + 1);
    if (!isFile(named) || isWithin(named, folder()) || resolvePath(named, "/") == source ||
        std::ranges::count(files, named) > 0)
      continue;
    files.push_back(named);
    const std::string before = index > 0 ? words[index - 1] : "";
    if (word.starts_with('@') || word.starts_with("-optf") || word.starts_with("--options-file") ||
        before == "-optf" || before == "--options-file")
      std::ranges::move(splitFlagVariable(readFile(named)), std::back_inserter(words));
  }
  return files;
}

std::optional<fs::path> Compilation::hostCompiler() const {
  const PlannedStep* step = plan.not_understood ? nullptr : plan.firstStep(Phase::preprocess);
  const std::vector<fs::path> files = step != nullptr ? filesUsedBy(*step) : std::vector<fs::path>();
  return files.empty() ? std::nullopt : std::optional(files.front());
}

Digest Compilation::keep(std::string_view bytes) {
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

void Compilation::markStored(const Digest& digest) {
  const std::scoped_lock lock(mutex_);
  kept_.insert(digest);
}

UnitRecord Compilation::takeRecord() {
  UnitRecord record{.blobs = std::exchange(blobs_, {})};
  for (StepResult& outcome : results)
    if (std::optional<CachedStep> entry = std::exchange(outcome.cache_entry, std::nullopt))
      record.steps.push_back(std::move(*entry));
  return record;
}

std::vector<std::string> keepingFlags(const fs::path& folder) {
  return {"--keep", "--keep-dir", folder, "--time", folder / times_file_name};
}

void requireRoom(const fs::path& folder, const ProcessResult& tool) {
  // Some tools say nothing of a failed write. One that does may also have removed its output, and so made room.
  constexpr std::uintmax_t least_bytes = 64 << 10;
  std::error_code error;
  if (const fs::space_info space = fs::space(folder, error);
      !error && space.capacity > 0 && space.available < least_bytes)
    throw fullTemporaryFolder(std::strerror(ENOSPC));
  if (tool.succeeded())
    return;
  for (const std::string_view cause :
       {std::strerror(ENOSPC), std::strerror(EDQUOT), std::strerror(EFBIG), strsignal(SIGXFSZ)})
    if (contains(tool.errors, cause) || contains(tool.describeEnding(), cause))
      throw fullTemporaryFolder(cause);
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

#include "analyzer/extract/harvest.h"

#include "analyzer/compile/step_runner.h"
#include "analyzer/extract/target_reader.h"
#include "analyzer/formats/diagnostics.h"
#include "analyzer/formats/time_trace.h"
#include "analyzer/support/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace culens {
namespace {

constexpr std::size_t max_unread_log_bytes = 4096;

/// A step that fails always leaves an error, even if its tool printed none that culens can read.
std::vector<Diagnostic> messagesOf(const PlannedStep& step, const StepResult& result) {
  std::vector<Diagnostic> messages = parseDiagnostics(result.log);
  const bool failed = result.status == Status::failed || result.status == Status::timeout;
  if (result.status == Status::timeout ||
      (failed && std::ranges::count(messages, Severity::error, &Diagnostic::severity) == 0))
    messages.push_back(
        {.severity = Severity::error,
         .message = fmt::format("{} {}", fs::path(step.arguments.front()).filename().string(), result.ending),
         .detail = messages.empty() ? result.log.substr(0, max_unread_log_bytes) : ""});
  for (Diagnostic& message : messages) {
    message.phase = step.phase;
    message.arch = step.arch;
  }
  return messages;
}

void readSteps(Workspace& workspace, Unit& unit) {
  UnitFacts& facts = unit.facts.edit();
  const bool ran_whole = workspace.plan.firstStep(Phase::nvcc) != nullptr;
  if (!ran_whole && !workspace.refused())
    facts.diagnostics =
        messagesOf({.phase = Phase::nvcc}, {.status = Status::ok, .log = workspace.driverMessages()});
  for (int index = 0; const PlannedStep& step : workspace.plan.steps) {
    const StepResult& result = workspace.result(index);
    facts.steps.push_back({step.phase, step.arch, workspace.describe(step.arguments), result.status,
                           result.output_bytes, step.after});
    if (result.status == Status::timeout ||
        (result.status == Status::failed && facts.outcome.status == Status::ok))
      facts.outcome.status = result.status;
    if (result.sample)
      unit.samples.steps.push_back(*result.sample);
    // When nvcc ran whole, its own log has the messages of all its steps.
    if (!ran_whole || step.phase == Phase::nvcc)
      std::ranges::move(messagesOf(step, result), std::back_inserter(facts.diagnostics));
    if (step.phase == Phase::fatbinary && result.status == Status::ok && isFile(step.product.value_or("")))
      facts.outcome.fatbin = workspace.keep(readFile(step.product.value_or("")));
    if (const fs::path trace = timeTraceFile(workspace, index); isFile(trace))
      std::ranges::move(parseTimeTrace(readFile(trace)), std::back_inserter(unit.samples.front_end));
    ++index;
  }
}

void nameFiles(const Workspace& workspace, UnitFiles& files, Unit& unit) {
  for (Diagnostic& message : unit.facts.edit().diagnostics) {
    if (message.file && workspace.invocation.driver == Driver::ptxas)
      message.file = workspace.invocation.source;
    if (message.file && isWithin(*message.file, workspace.folder())) {
      message.file.reset();
      message.line.reset();
      message.column.reset();
    }
    if (message.file)
      message.file = files.name(*message.file);
    for (std::string* text : {&message.message, &message.detail})
      *text = replaceAll(*text, workspace.folder().string(), "$JOB");
  }
  for (FrontEndCost& cost : unit.samples.front_end)
    if (cost.kind == CostKind::header)
      cost.name = files.name(cost.name);
}

void readSources(Workspace& workspace, const UnitFiles& files, UnitFacts& facts) {
  for (const std::string& file : files.users) {
    if (!workspace.context.overlay->isFile(workspace.context.root / file))
      continue;
    const std::string text = workspace.context.overlay->read(workspace.context.root / file);
    facts.sources.push_back({file, workspace.keep(text)});
    std::ranges::move(findSuppressions(file, text), std::back_inserter(facts.suppressions));
  }
}

OptionalText toolkitVersionOf(const Workspace& workspace) {
  switch (workspace.invocation.driver) {
  case Driver::clang:
    return workspace.context.toolkitVersionOf(fs::path(workspace.plan.variable("_HERE_")) / "ptxas");
  case Driver::nvrtc: {
    const fs::path ptx = workspace.plan.targets.front().ptx.value_or("");
    return isFile(ptx) ? OptionalText(between(readFile(ptx), ", V", "\n")) : std::nullopt;
  }
  default: return workspace.context.toolkitVersionOf(workspace.invocation.compiler);
  }
}

/// A kernel in PTX that is also there as machine code for the same SM needs no second row without figures.
bool hasMachineCode(const Plan& plan, const PlannedTarget& target) {
  const auto number = [](const PlannedTarget& of) { return parseArch(of.arch).value_or(Arch()).number; };
  return std::ranges::any_of(
      plan.targets, [&](const PlannedTarget& other) { return other.ptxas && number(other) == number(target); });
}

} // namespace

void harvest(Workspace& workspace, UnitFiles& files, Unit& unit) {
  Outcome& outcome = unit.facts.edit().outcome;
  outcome.compiler = workspace.invocation.compiler;
  if (const std::string programs = workspace.plan.variable("_HERE_"); !programs.empty())
    outcome.toolkit = resolvePath(programs, "/").parent_path();
  outcome.toolkit_version = toolkitVersionOf(workspace);
  if (const auto host = workspace.hostCompiler())
    outcome.host_compiler_version = workspace.context.hostCompilerAt(*host).version;
  outcome.fallback = workspace.plan.not_understood;
  readSteps(workspace, unit);

  std::vector<PlannedTarget> targets = workspace.plan.targets;
  std::ranges::stable_sort(targets, archBefore, &PlannedTarget::arch);
  for (const PlannedTarget& target : targets)
    readTarget(workspace, files, target, target.ptxas || !hasMachineCode(workspace.plan, target), unit);
  nameFiles(workspace, files, unit);
  readSources(workspace, files, unit.facts.edit());
}

} // namespace culens

#include "analyzer/extract/harvest.h"

#include "analyzer/extract/target_reader.h"
#include "analyzer/extract/triton_kernel.h"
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

void readSteps(Compilation& compilation, Unit& unit) {
  UnitFacts& facts = unit.facts.edit();
  const bool ran_whole = compilation.plan.firstStep(Phase::nvcc) != nullptr;
  if (!ran_whole && !compilation.refused())
    facts.diagnostics =
        messagesOf({.phase = Phase::nvcc}, {.status = Status::ok, .log = compilation.plan.messages});
  for (int index = 0; const PlannedStep& step : compilation.plan.steps) {
    const StepResult& result = compilation.result(index);
    facts.steps.push_back({step.phase, step.arch, compilation.describe(step.arguments), result.status,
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
      facts.outcome.fatbin = compilation.keep(readFile(step.product.value_or("")));
    if (const fs::path trace = compilation.timeTraceFile(index); isFile(trace))
      std::ranges::move(parseTimeTrace(readFile(trace)), std::back_inserter(unit.samples.front_end));
    ++index;
  }
}

void nameFiles(const Compilation& compilation, UnitFiles& files, Unit& unit) {
  for (Diagnostic& message : unit.facts.edit().diagnostics) {
    if (message.file && compilation.traits().takes_ptx)
      message.file = compilation.invocation.source;
    if (message.file && isWithin(*message.file, compilation.folder())) {
      message.file.reset();
      message.line.reset();
      message.column.reset();
    }
    if (message.file)
      message.file = files.name(*message.file);
    for (std::string* text : {&message.message, &message.detail})
      *text = replaceAll(replaceAll(*text, compilation.folder().string() + "/", ""), compilation.folder().string(),
                         "the temporary folder");
  }
  for (FrontEndCost& cost : unit.samples.front_end)
    if (cost.kind == CostKind::header)
      cost.name = files.name(cost.name);
}

void readSources(Compilation& compilation, const UnitFiles& files, UnitFacts& facts) {
  for (const std::string& file : files.users) {
    if (!compilation.context.overlay->isFile(compilation.context.root / file))
      continue;
    const std::string text = compilation.context.overlay->read(compilation.context.root / file);
    facts.sources.push_back({file, compilation.keep(text)});
    std::ranges::move(findSuppressions(file, text), std::back_inserter(facts.suppressions));
  }
}

/// A kernel in PTX that is also there as machine code for the same SM needs no second row without figures.
bool hasMachineCode(const Plan& plan, const PlannedTarget& target) {
  const auto number = [](const PlannedTarget& of) { return archNumber(of.arch); };
  return std::ranges::any_of(
      plan.targets, [&](const PlannedTarget& other) { return other.ptxas && number(other) == number(target); });
}

void addTritonFiles(const TritonKernel& kernel, UnitFiles& files) {
  for (const fs::path& file : kernel.files())
    files.all[file] = false;
  for (const std::string& file : kernel.pythonFiles())
    if (isFile(file)) {
      files.all[file] = true;
      files.users.insert(files.name(file));
    }
}

} // namespace

void harvest(Compilation& compilation, UnitFiles& files, Unit& unit) {
  Outcome& outcome = unit.facts.edit().outcome;
  outcome.compiler = compilation.invocation.compiler;
  if (const std::string programs = compilation.plan.variable("_HERE_"); !programs.empty())
    outcome.toolkit = resolvePath(programs, "/").parent_path();
  outcome.toolkit_version = compilation.invocation.driver->toolkitVersion(
      compilation.invocation, compilation.plan,
      [&](const fs::path& program) { return compilation.context.toolkitVersionOf(program); });
  if (const auto host = compilation.hostCompiler())
    outcome.host_compiler_version = compilation.context.hostCompilerAt(*host).version;
  outcome.fallback = compilation.plan.not_understood;
  readSteps(compilation, unit);

  const auto triton =
      compilation.traits().takes_ptx ? TritonKernel::beside(compilation.invocation.source) : std::nullopt;
  if (triton)
    addTritonFiles(*triton, files);
  std::vector<PlannedTarget> targets = compilation.plan.targets;
  std::ranges::stable_sort(targets, archBefore, &PlannedTarget::arch);
  for (const PlannedTarget& target : targets)
    readTarget(compilation, files, target, target.ptxas || !hasMachineCode(compilation.plan, target), unit);
  if (triton) {
    const fs::path cubin =
        compilation.plan.steps.empty() ? "" : compilation.plan.steps.front().product.value_or("");
    triton->addLaunch(isFile(cubin) ? readFile(cubin) : "", unit.facts.edit());
  }
  nameFiles(compilation, files, unit);
  readSources(compilation, files, unit.facts.edit());
}

} // namespace culens

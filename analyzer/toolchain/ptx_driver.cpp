#include "analyzer/support/error.h"
#include "analyzer/support/text.h"
#include "analyzer/toolchain/discovery.h"
#include "analyzer/toolchain/driver.h"
#include "analyzer/toolchain/nvcc_translation.h"

#include <algorithm>

namespace culens {
namespace {

Arch ownTargetOf(const fs::path& file) {
  const std::string text = readFile(file);
  for (std::string_view line : splitLines(withoutByteOrderMark(text)))
    if (line = trim(line); consumePrefix(line, ".target")) {
      line = trim(line);
      if (const auto arch = parseArch(line.substr(0, line.find_first_of(", \t/"))))
        return *arch;
    }
  throw Error("{} has no .target line, so it is no PTX", file.string());
}

Invocation makePtxInvocation(const CompileCommand& command, const InvocationChanges& changes) {
  Invocation invocation{command.compiler, command.directory, command.file};
  std::vector<Arch> archs = changes.archs;
  for (NvccOption& option : parseNvccOptions(command.arguments, command.directory).options)
    if (option.role != OptionRole::target)
      invocation.options.push_back({.words = std::move(option.words)});
    else if (const auto arch = parseArch(option.value); !arch)
      throw Error("ptxas cannot take {}; name a PTX file's targets with --arch", quoteCommand(option.words));
    else if (changes.archs.empty())
      archs.push_back(*arch);
  if (changes.line_info)
    invocation.options.push_back({.words = {"-lineinfo"}});
  if (archs.empty())
    archs.push_back(ownTargetOf(command.file));
  for (const Arch& arch : archs) {
    const std::string name = arch.realName();
    if (std::ranges::count(invocation.options, name, &NvccOption::value) == 0)
      invocation.options.push_back({.role = OptionRole::target, .value = name, .words = {"-arch=" + name}});
  }
  return invocation;
}

Plan planPtx(const Invocation& invocation, const fs::path& job_folder) {
  Plan plan{.environment = {{"_HERE_", invocation.compiler.parent_path()}}};
  // ptxas refuses a byte order mark.
  const fs::path ptx = job_folder / fs::path(invocation.source).filename();
  const std::string text = readFile(invocation.source);
  writeFile(ptx, replaceAll(withoutByteOrderMark(text), "\r\n", "\n"));
  const std::string virtual_arch = ownTargetOf(invocation.source).virtualName();
  std::vector<std::string> shared{invocation.compiler, "-v"};
  for (const NvccOption& option : invocation.options)
    if (option.role != OptionRole::target)
      shared.insert(shared.end(), option.words.begin(), option.words.end());
  for (const NvccOption& option : invocation.options) {
    if (option.role != OptionRole::target)
      continue;
    const fs::path cubin = job_folder / (option.value + ".cubin");
    const int index = static_cast<int>(plan.steps.size());
    PlannedStep& step =
        plan.steps.emplace_back(PlannedStep{Phase::ptxas, option.value, shared, {ptx}, {cubin}, cubin});
    step.arguments.insert(step.arguments.end(), {option.words.front(), ptx, "-o", cubin});
    plan.targets.push_back(
        {.arch = option.value,
         .virtual_arch = virtual_arch,
         .ptx_step = index,
         .ptxas = index,
         .relocatable = std::ranges::count(shared, "-c") + std::ranges::count(shared, "--compile-only") > 0,
         .ptx = ptx});
  }
  return plan;
}

class PtxasDriver final : public Driver {
public:
  PtxasDriver() : Driver({.name = "ptxas", .takes_ptx = true}) {}

  bool recognizes(std::string_view /*program*/, const fs::path& file) const override { return isPtxFile(file); }

  Invocation invocationOf(const CompileCommand& command, const InvocationChanges& changes) const override {
    return makePtxInvocation(command, changes);
  }

  Plan plan(const Invocation& invocation, const PlanRequest& request) const override {
    return planPtx(invocation, request.job_folder);
  }

  /// NVRTC spells targets and register caps as ptxas does.
  std::vector<std::string> translate(const CompileCommand& of_nvcc) const override {
    return translateNvccFlags(of_nvcc, Dialect::nvrtc);
  }
};

} // namespace

const Driver& ptxasDriver() {
  static const PtxasDriver driver;
  return driver;
}

} // namespace culens

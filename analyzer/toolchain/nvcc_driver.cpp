#include "analyzer/support/text.h"
#include "analyzer/toolchain/driver.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace culens {
namespace {

NvccOption added(std::vector<std::string> words) { return {.words = std::move(words)}; }

/// The mode to compile in. A command that links or runs is cut down to its compile.
std::string modeFor(const NvccOptions& parsed, bool replaces_targets) {
  const NvccOption* mode = parsed.last(OptionRole::mode);
  std::string name = mode != nullptr ? mode->name : "";
  if (name == "--device-c" || name == "--device-w" || name == "--fatbin")
    return name;
  // These take one target only.
  if (name == "--cubin" || name == "--ptx" || name == "--optix-ir" || name == "--ltoir")
    return replaces_targets ? "--fatbin" : name;
  return "--compile";
}

/// Drops the host compiler's options that write a dependency file into the user's tree.
class HostDependencyFilter {
public:
  /// False if nothing is left of the option.
  bool apply(NvccOption& option) {
    if (option.words.front().starts_with("-Wp,-M"))
      return false;
    if (option.name != "--compiler-options" || !(skip_next_ || contains(option.value, "-M")))
      return true;
    std::vector<std::string> kept;
    bool dropped = false;
    const std::string list = replaceAll(option.value, " ", ",");
    for (const std::string_view item : split(list, ',')) {
      if (std::exchange(skip_next_, item == "-MF" || item == "-MT" || item == "-MQ") || item.starts_with("-M"))
        dropped = true;
      else if (!item.empty())
        kept.emplace_back(item);
    }
    if (dropped)
      option = added({"-Xcompiler", join(kept, ",")});
    return !kept.empty();
  }

private:
  bool skip_next_ = false;
};

Invocation makeNvccInvocation(const CompileCommand& command, const InvocationChanges& changes) {
  NvccOptions parsed = parseNvccOptionsWithEnvironment(command.arguments, command.directory);
  Invocation invocation{command.compiler, command.directory, command.file};
  const bool replaces_targets = !changes.archs.empty();
  HostDependencyFilter host_dependencies;
  for (NvccOption option : parsed.options) {
    using enum OptionRole;
    if (option.role == input && resolvePath(option.words.front(), command.directory) == command.file)
      invocation.source = option.words.front();
    const bool dropped = option.role == input || option.role == output || option.role == side_effect ||
                         option.role == mode || (option.role == target && replaces_targets) ||
                         // A source with an extension of its own, under `-x cu`.
                         option.words.front() == command.file.string();
    if (!dropped && host_dependencies.apply(option))
      invocation.options.push_back(std::move(option));
  }

  for (const Arch& arch : changes.archs)
    invocation.options.push_back(
        added({"-gencode", fmt::format("arch={},code={}", arch.virtualName(), arch.name())}));
  if (!parsed.has(OptionRole::language) && !invocation.source.ends_with(".cu"))
    invocation.options.push_back(added({"-x", "cu"}));
  // -G has line information of its own, and nvcc warns when given both.
  if (changes.line_info && !parsed.has(OptionRole::line_info) && !parsed.has(OptionRole::device_debug))
    invocation.options.push_back(added({"-lineinfo"}));
  invocation.options.push_back(added({"-Xptxas", "-v"}));
  invocation.options.push_back(added({modeFor(parsed, replaces_targets)}));
  return invocation;
}

class NvccDriver final : public Driver {
public:
  NvccDriver() : Driver({.name = "nvcc", .has_host_code = true, .compiles_slices = true}) {}

  bool recognizes(std::string_view /*program*/, const fs::path& /*file*/) const override { return true; }

  Invocation invocationOf(const CompileCommand& command, const InvocationChanges& changes) const override {
    return makeNvccInvocation(command, changes);
  }

  Plan plan(const Invocation& invocation, const PlanRequest& request) const override {
    PlannedStep whole{.phase = Phase::nvcc, .arguments = invocation.wordsIn(request.job_folder)};
    whole.arguments.insert(whole.arguments.end(), {"--keep", "--keep-dir", request.job_folder, "-o",
                                                   request.job_folder / "culens-output"});
    return askForPlan(invocation, request, whole, "--dryrun", parsePlan);
  }

  std::vector<std::string> translate(const CompileCommand& of_nvcc) const override { return of_nvcc.arguments; }

  std::vector<std::string> tracedStep(const Plan& /*plan*/, const PlannedStep& step,
                                      const fs::path& trace) const override {
    if (step.phase != Phase::cicc)
      return {};
    // What nvcc's --fdevice-time-trace passes to cicc. That option itself adds steps that write elsewhere.
    std::vector<std::string> words = step.arguments;
    words.insert(words.end(), {"--device-time-trace", trace, "--use-trace-pid", "7"});
    return words;
  }
};

} // namespace

const Driver& nvccDriver() {
  static const NvccDriver driver;
  return driver;
}

} // namespace culens

#include "analyzer/support/text.h"
#include "analyzer/toolchain/driver.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace culens {
namespace {

NvccOption added(std::vector<std::string> words) { return {.words = std::move(words)}; }

/// The mode to compile in, as the command spells it. A command that links or runs is cut down to its compile.
std::string modeFor(const NvccOptions& parsed, bool replaces_targets) {
  const NvccOption* mode = parsed.last(OptionRole::mode);
  const std::string name = mode != nullptr ? mode->name : "";
  if (name == "--device-c" || name == "--device-w" || name == "--fatbin")
    return mode->words.front();
  // These take one target only.
  if (name == "--cubin" || name == "--ptx" || name == "--optix-ir" || name == "--ltoir")
    return replaces_targets ? "--fatbin" : mode->words.front();
  return "-c";
}

bool namesSource(const NvccOption& option, const CompileCommand& command) {
  const std::string& word = option.words.front();
  return !word.starts_with('-') && resolvePath(word, command.directory) == command.file;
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

/// The options that stay in culens's own compile.
std::vector<NvccOption> keptOptions(const NvccOptions& parsed, const CompileCommand& command,
                                    bool replaces_targets) {
  std::vector<NvccOption> kept;
  HostDependencyFilter host_dependencies;
  for (NvccOption option : parsed.options) {
    using enum OptionRole;
    // The last is a source with an extension of its own, under `-x cu`.
    const bool dropped = option.role == input || option.role == output || option.role == side_effect ||
                         option.role == mode || (option.role == target && replaces_targets) ||
                         namesSource(option, command);
    if (!dropped && host_dependencies.apply(option))
      kept.push_back(std::move(option));
  }
  return kept;
}

Invocation makeNvccInvocation(const CompileCommand& command, const InvocationChanges& changes) {
  const NvccOptions parsed = parseNvccOptionsWithEnvironment(command.arguments, command.directory);
  const bool replaces_targets = !changes.archs.empty();
  Invocation invocation{command.compiler, command.directory, command.file};
  for (const NvccOption& option : parsed.options)
    if (namesSource(option, command))
      invocation.source = option.words.front();

  std::vector<std::vector<std::string>> own{{"-Xptxas", "-v"}};
  // -G has line information of its own, and nvcc warns when given both.
  if (changes.line_info && !parsed.has(OptionRole::line_info) && !parsed.has(OptionRole::device_debug))
    own.insert(own.begin(), {"-lineinfo"});
  const bool wrapped = !isNvcc(command.compiler);
  invocation.options = keptOptions(wrapped ? parseNvccOptions(command.arguments, command.directory) : parsed,
                                   command, replaces_targets);
  // A wrapper has to see the targets, or it adds one of its own.
  for (const Arch& arch : changes.archs)
    invocation.options.push_back(
        added({fmt::format("-gencode=arch={},code={}", arch.virtualName(), arch.name())}));
  // Whether a C++ file is CUDA is the wrapper's to decide.
  if (!parsed.has(OptionRole::language) && !invocation.source.ends_with(".cu") &&
      !(wrapped && hasCxxExtension(invocation.source)))
    invocation.options.push_back(added({"-x", "cu"}));
  if (wrapped) {
    std::vector<std::string>& past = invocation.flags_past_wrapper.emplace();
    for (const NvccOption& option :
         keptOptions(parseNvccOptionsWithEnvironment({}, command.directory), command, replaces_targets))
      past.insert(past.end(), option.words.begin(), option.words.end());
    for (const std::vector<std::string>& words : own)
      past.insert(past.end(), words.begin(), words.end());
  } else {
    std::ranges::transform(own, std::back_inserter(invocation.options), added);
  }
  invocation.options.push_back(added({modeFor(parsed, replaces_targets)}));
  return invocation;
}

Plan parseWrapperPlan(std::string_view dry_run, const fs::path& job_folder, bool device_only) {
  if (!contains(dry_run, "#$ "))
    throw Error(
        "the compiler is taken for a wrapper of nvcc, but started no nvcc that saw NVCC_APPEND_FLAGS (name "
        "nvcc itself with --compiler)");
  return parsePlan(dry_run, job_folder, device_only);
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
    const bool wrapped = invocation.flags_past_wrapper.has_value();
    if (!wrapped)
      whole.arguments.insert(whole.arguments.end(), {"--keep", "--keep-dir", request.job_folder});
    whole.arguments.insert(whole.arguments.end(), {"-o", request.job_folder / "culens-output"});
    return askForPlan(invocation, request, whole, "--dryrun", wrapped ? parseWrapperPlan : parsePlan);
  }

  std::vector<std::string> translate(const CompileCommand& of_nvcc) const override { return of_nvcc.arguments; }

  OptionalText toolkitVersion(const Invocation& invocation, const Plan& plan,
                              const VersionLookup& ask) const override {
    // A wrapper may not pass --version on.
    const fs::path programs = plan.variable("_HERE_");
    return ask(invocation.flags_past_wrapper && !programs.empty() ? programs / "nvcc" : invocation.compiler);
  }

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

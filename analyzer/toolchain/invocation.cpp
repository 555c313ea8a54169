#include "analyzer/toolchain/invocation.h"

#include "analyzer/support/text.h"
#include "analyzer/toolchain/drivers.h"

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

} // namespace

Invocation makeInvocation(const CompileCommand& command, const InvocationChanges& changes) {
  switch (driverOf(command.compiler, command.file)) {
  case Driver::clang: return makeClangInvocation(command, changes);
  case Driver::nvrtc: return makeNvrtcInvocation(command, changes);
  case Driver::ptxas: return makePtxInvocation(command, changes);
  case Driver::nvcc: break;
  }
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

std::vector<std::string> Invocation::flags() const {
  std::vector<std::string> flags;
  flags.reserve(options.size());
  for (const NvccOption& option : options)
    flags.push_back(option.file_text.empty() ? quoteCommand(option.words) : option.file_text);
  return flags;
}

Command Invocation::commandIn(const fs::path& job_folder) const {
  Command command{.arguments = {compiler},
                  .directory = directory,
                  .environment = {{"NVCC_PREPEND_FLAGS", std::nullopt}, // Already among the options.
                                  {"NVCC_APPEND_FLAGS", std::nullopt},
                                  {"DEPENDENCIES_OUTPUT", std::nullopt},
                                  {"SUNPRO_DEPENDENCIES", std::nullopt},
                                  {"CCACHE_DISABLE", "1"}, // ccache may be posing as one of the compilers.
                                  {"LC_ALL", "C"},
                                  {"TMPDIR", job_folder}}};
  std::vector<std::string>& words = command.arguments;
  for (const NvccOption& option : options) {
    if (option.file_text.find_first_of("\"\\") == std::string::npos) {
      words.insert(words.end(), option.words.begin(), option.words.end());
      continue;
    }
    const fs::path file = job_folder / fmt::format("option-{}.rsp", words.size());
    writeFile(file, option.file_text + "\n");
    words.insert(words.end(), {"--options-file", file});
  }
  if (driver == Driver::clang)
    words.insert(words.end(), {source, "-save-temps=obj", "-o", job_folder / "culens-output"});
  else
    words.insert(words.end(), {source, "--keep", "--keep-dir", job_folder, "-o", job_folder / "culens-output"});
  return command;
}

const std::vector<const char*>& compileEnvironmentNames() {
  static const std::vector<const char*> names{
      "NVCC_CCBIN",   "CPATH",       "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "GCC_EXEC_PREFIX",  "COMPILER_PATH",
      "CUDAFE_FLAGS", "PTXAS_FLAGS", "INCLUDES",       "SYSTEM_INCLUDES",    "SOURCE_DATE_EPOCH"};
  return names;
}

} // namespace culens

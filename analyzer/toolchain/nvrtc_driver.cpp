#include "analyzer/support/error.h"
#include "analyzer/support/machine.h"
#include "analyzer/support/text.h"
#include "analyzer/toolchain/discovery.h"
#include "analyzer/toolchain/driver.h"
#include "analyzer/toolchain/nvcc_translation.h"

#include <algorithm>

namespace culens {
namespace {

Invocation makeNvrtcInvocation(const CompileCommand& command, const InvocationChanges& changes) {
  Invocation invocation{command.compiler, command.directory, command.file};
  std::vector<Arch> own_archs;
  bool has_lines = !changes.line_info;
  // NVRTC spells its options as nvcc does, but takes each as one word.
  for (const NvccOption& option : parseNvccOptions(command.arguments, command.directory).options) {
    has_lines = has_lines || option.role == OptionRole::line_info || option.role == OptionRole::device_debug;
    if (option.role != OptionRole::target)
      invocation.options.push_back({.words = {join(option.words, "=")}});
    else if (const auto arch = parseArch(option.value))
      own_archs.push_back(*arch);
    else
      throw Error("NVRTC takes targets such as -arch=sm_90, not {}", option.value);
  }
  if (!has_lines)
    invocation.options.push_back({.words = {"-lineinfo"}});
  if (own_archs.empty())
    own_archs.push_back(parseArch(default_arch).value_or(Arch()));
  for (const Arch& arch : changes.archs.empty() ? own_archs : changes.archs)
    invocation.options.push_back(
        {.role = OptionRole::target, .value = arch.name(), .words = {"--gpu-architecture=" + arch.name()}});
  return invocation;
}

Plan planNvrtc(const Invocation& invocation, const fs::path& job_folder) {
  const fs::path toolkit = toolkitOfLibrary(invocation.compiler);
  // NVRTC loads its built-ins by name. It would also answer from the driver's cache, with no figures.
  Plan plan{.environment = {{"TOP", toolkit},
                            {"_HERE_", toolkit / "bin"},
                            {"CUDA_CACHE_DISABLE", "1"},
                            {"LD_LIBRARY_PATH", invocation.compiler.parent_path()}}};
  std::vector<std::string> flags{"--ptxas-options=-v"};
  for (const NvccOption& option : invocation.options)
    if (option.role != OptionRole::target)
      flags.push_back(option.words.front());
  for (const fs::path& folder : toolkitIncludeFolders(toolkit))
    flags.push_back("-I" + folder.string());
  const bool relocatable = isRelocatable(flags);
  for (const NvccOption& option : invocation.options) {
    if (option.role != OptionRole::target)
      continue;
    const Arch arch = parseArch(option.value).value_or(Arch());
    const fs::path ptx = job_folder / (arch.name() + ".ptx");
    const fs::path cubin = job_folder / (arch.name() + ".cubin");
    const int index = static_cast<int>(plan.steps.size());
    PlannedStep& step =
        plan.steps.emplace_back(PlannedStep{.phase = Phase::nvrtc,
                                            .arch = arch.name(),
                                            .arguments = {helperFolder() / "culens-nvrtc", invocation.compiler,
                                                          invocation.source, ptx, cubin, option.words.front()},
                                            .outputs = {ptx, cubin},
                                            .product = arch.is_virtual ? ptx : cubin});
    step.arguments.insert(step.arguments.end(), flags.begin(), flags.end());
    plan.targets.push_back({.arch = arch.name(),
                            .virtual_arch = arch.virtualName(),
                            .ptx_step = index,
                            .ptxas = arch.is_virtual ? std::nullopt : std::optional(index),
                            .relocatable = relocatable,
                            .ptx = ptx});
  }
  return plan;
}

class NvrtcDriver final : public Driver {
public:
  NvrtcDriver() : Driver({.name = "NVRTC", .hides_includes = true}) {}

  bool recognizes(std::string_view program, const fs::path& /*file*/) const override {
    return contains(program, "nvrtc");
  }

  Invocation invocationOf(const CompileCommand& command, const InvocationChanges& changes) const override {
    return makeNvrtcInvocation(command, changes);
  }

  Plan plan(const Invocation& invocation, const PlanRequest& request) const override {
    return planNvrtc(invocation, request.job_folder);
  }

  std::vector<std::string> translate(const CompileCommand& of_nvcc) const override {
    return translateNvccFlags(of_nvcc, Dialect::nvrtc);
  }

  /// The library cannot be started, but it signs its PTX.
  OptionalText toolkitVersion(const Invocation& /*invocation*/, const Plan& plan,
                              const VersionLookup& /*ask*/) const override {
    const fs::path ptx = plan.targets.front().ptx.value_or("");
    return isFile(ptx) ? OptionalText(between(readFile(ptx), ", V", "\n")) : std::nullopt;
  }
};

} // namespace

const Driver& nvrtcDriver() {
  static const NvrtcDriver driver;
  return driver;
}

} // namespace culens

#pragma once

// A compiler as culens sees it. Each one is an implementation of `Driver` and a row of the table in driver.cpp.

#include "analyzer/toolchain/invocation.h"
#include "analyzer/toolchain/nvcc_plan.h"

#include <functional>

namespace culens {

/// What the rest of culens has to know about a compiler.
struct DriverTraits {
  std::string_view name;
  bool has_host_code = false;   ///< Its sources can hold launches.
  bool hides_includes = false;  ///< It does not say which headers it reads, so its results cannot be cached.
  bool takes_ptx = false;       ///< Its source is PTX, not C++.
  bool compiles_slices = false; ///< A step of its plan can be given a slice in place of the preprocessed unit.
};

struct PlanRequest {
  fs::path job_folder; ///< The only place that the steps may write to.
  bool device_only = false;
  std::function<ProcessResult(const Command&)> run; ///< For a compiler that has to be asked for its steps.
};

class Driver {
public:
  using VersionLookup = std::function<OptionalText(const fs::path& program)>;

  explicit Driver(DriverTraits own) : traits(own) {}
  virtual ~Driver() = default;

  /// Whether this is the compiler of that file. `program` is a file name in lower case.
  [[nodiscard]] virtual bool recognizes(std::string_view program, const fs::path& file) const = 0;
  /// The user's command without its side effects, and with what culens needs. Throws if it cannot be read.
  [[nodiscard]] virtual Invocation invocationOf(const CompileCommand& command,
                                                const InvocationChanges& changes) const = 0;
  [[nodiscard]] virtual Plan plan(const Invocation& invocation, const PlanRequest& request) const = 0;

  /// This compiler's arguments for what an nvcc command means.
  [[nodiscard]] virtual std::vector<std::string> translate(const CompileCommand& of_nvcc) const = 0;
  /// The version of the CUDA toolkit, once the plan has run. `ask` starts one of the toolkit's programs.
  [[nodiscard]] virtual OptionalText toolkitVersion(const Invocation& invocation, const Plan& /*plan*/,
                                                    const VersionLookup& ask) const {
    return ask(invocation.compiler);
  }
  /// The step's arguments when it is to write a time trace. Empty for a step that cannot.
  [[nodiscard]] virtual std::vector<std::string> tracedStep(const Plan& /*plan*/, const PlannedStep& /*step*/,
                                                            const fs::path& /*trace*/) const {
    return {};
  }

  const DriverTraits traits;
};

[[nodiscard]] const Driver& nvccDriver();
[[nodiscard]] const Driver& clangDriver();
[[nodiscard]] const Driver& nvrtcDriver();
[[nodiscard]] const Driver& ptxasDriver();

/// Decided by the names alone. A program that no other driver recognizes is taken for nvcc or a wrapper of it.
[[nodiscard]] const Driver& driverOf(const fs::path& compiler, const fs::path& file = {});
[[nodiscard]] Invocation makeInvocation(const CompileCommand& command, const InvocationChanges& changes);
[[nodiscard]] bool isPtxFile(const fs::path& file);

/// For a compiler that prints its steps: runs `whole` with `dry_run_flag`, and gives what it printed to `parse`.
/// If the compiler refuses the command or the plan is not understood, the plan's one step is `whole`.
[[nodiscard]] Plan askForPlan(const Invocation& invocation, const PlanRequest& request, const PlannedStep& whole,
                              const char* dry_run_flag, Plan (*parse)(std::string_view, const fs::path&, bool));

/// Reads what `clang -### -save-temps=obj -o JOB_FOLDER/...` prints. Throws if it is no CUDA compile.
[[nodiscard]] Plan parseClangPlan(std::string_view dry_run, const fs::path& job_folder, bool device_only);

/// culens's own flag among NVRTC's, followed by a template kernel to instantiate.
inline constexpr std::string_view name_expression_flag = "--instantiate=";

} // namespace culens

#pragma once

// What compiling one unit established. Facts repeat from run to run, so they are cached and shared between runs.
// Paths are relative to the project's root where they lie under it. Lines and columns start at 1.

#include "analyzer/model/enum_names.h"

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace culens {

/// A number that may not have been measured. Absent is never zero.
using Figure = std::optional<std::int64_t>;
using OptionalText = std::optional<std::string>;

/// The figures that have no member of their own, by their keys in the table of metrics.
using KeyedFigures = std::map<std::string, std::int64_t, std::less<>>;

/// The x, y and z of a block, a grid or a cluster.
using Extent = std::array<std::int64_t, 3>;

/// A sum stays absent until it gets a part that is not.
template <class T>
void addTo(std::optional<T>& total, std::type_identity_t<std::optional<T>> part) {
  if (part)
    total = total.value_or(0) + *part;
}

/// `nvcc` is the driver itself: a whole compile that could not be taken apart, or its refusal of a command.
/// `clang` is Clang's front end, and `llvm` its optimizer and PTX back end.
enum class Phase : std::uint8_t {
  preprocess,
  cudafe,
  cicc,
  ptxas,
  fatbinary,
  host_compile,
  nvlink,
  nvcc,
  clang,
  llvm,
  nvrtc
};
constexpr auto namesOf(Phase /*tag*/) {
  return std::array{"preprocess", "cudafe", "cicc",  "ptxas", "fatbinary", "host-compile",
                    "nvlink",     "nvcc",   "clang", "llvm",  "nvrtc"};
}

enum class Status : std::uint8_t { ok, failed, timeout, skipped };
constexpr auto namesOf(Status /*tag*/) { return std::array{"ok", "failed", "timeout", "skipped"}; }

enum class Severity : std::uint8_t { error, warning, info };
constexpr auto namesOf(Severity /*tag*/) { return std::array{"error", "warning", "info"}; }

enum class TargetStatus : std::uint8_t { measured, not_measured, failed };
constexpr auto namesOf(TargetStatus /*tag*/) { return std::array{"measured", "not-measured", "failed"}; }

/// `relocatable` and `lto` code still awaits the device link; `linked` code has had it.
enum class Linkage : std::uint8_t { whole, relocatable, lto, linked };
constexpr auto namesOf(Linkage /*tag*/) { return std::array{"whole", "relocatable", "lto", "linked"}; }

/// One command of the compile trajectory.
struct Step {
  Phase phase{};
  OptionalText arch;
  std::string command;
  Status status{};
  Figure output_bytes;
  std::vector<int> after; ///< Indexes of the steps whose outputs this one reads.
};

/// One architecture that a unit is compiled for.
struct Target {
  std::string arch; ///< `sm_90`, or `compute_90` where no machine code is made.
  std::string virtual_arch;
  TargetStatus status{};
  OptionalText note; ///< Why there are no figures, or no final ones.
  OptionalText ptx;  ///< Digests of the artifacts.
  OptionalText cubin;
  Figure ptx_bytes;
  Figure cubin_bytes;        ///< Without debug and line sections.
  Figure global_bytes;       ///< `__device__` variables.
  Figure constant_bytes;     ///< `__constant__` variables.
  bool device_debug = false; ///< Compiled with -G.
  int fatbin = 0;      ///< Which of an inspected file's fatbins holds it. The driver picks one image of each.
  Figure packed_bytes; ///< What it takes up in an inspected file, where it may be compressed.
  Linkage linkage{};
  OptionalText linked_cubin; ///< Digests: of the whole link's code, and of Clang's bitcode.
  OptionalText ir;
  bool ships_ptx = false; ///< The fatbin holds its PTX beside its machine code, for later GPUs to compile.

  [[nodiscard]] Figure imageBytes() const { return cubin_bytes ? cubin_bytes : ptx_bytes; }
};

/// One kernel as compiled for one target.
struct Kernel {
  std::string id;
  std::string name;
  std::string mangled;
  std::string family; ///< The name without template arguments and parameters.
  OptionalText file;  ///< Of the definition.
  Figure line;
  Figure end_line;
  OptionalText located_by; ///< `ast` or `line-info`.
  bool library = false;    ///< Defined in a toolkit or system header.
  OptionalText use_file;   ///< For a library kernel, the user's line that brings it in.
  Figure use_line;
  std::string arch;
  int target = 0;
  bool provisional = false; ///< The device link may still change the figures.
  Figure registers;
  Figure spill_stores;
  Figure spill_loads;
  Figure stack_bytes;            ///< As the last tool prints it: ptxas the kernel's own frame, nvlink the total.
  Figure cumulative_stack_bytes; ///< With the frames of all that it calls. See also `totalStack`.
  Figure shared_bytes;
  Figure constant_bytes;
  Figure barriers;
  Figure code_bytes;
  Figure max_threads; ///< The arguments of `__launch_bounds__`.
  Figure min_blocks;
  Figure required_threads;
  Figure unlinked_registers; ///< What ptxas said before the device link.
  Figure unlinked_stack_bytes;
  Figure unlinked_shared_bytes;
  KeyedFigures figures;
  std::vector<int> required_cluster; ///< The x, y and z of `__cluster_dims__`, or nothing.
  Figure max_cluster_blocks;         ///< The third argument of `__launch_bounds__`.
  std::optional<bool> uses_dynamic_shared;
  std::vector<int> role_registers; ///< The counts that its `setmaxnreg` instructions ask for, smallest first.
  OptionalText signature;          ///< Names its parameters among the unit's.
  OptionalText alias;              ///< The user's own name for the type that it is instantiated with.
  /// The parameters' names of its template and of those among its arguments, and the names of the enumerators
  /// among the arguments: `flash=Traits,Mask;Traits=kHeadDim,kWarps;(MaskKind)1=causal`.
  OptionalText template_arguments;
};

/// `opaque`: the type is not known, as for a struct in a kernel that has no source.
enum class ValueKind : std::uint8_t { pointer, integer, boolean, floating, opaque };
constexpr auto namesOf(ValueKind /*tag*/) {
  return std::array{"pointer", "integer", "boolean", "floating", "opaque"};
}

/// A kernel's parameter, or one number or pointer inside a parameter that is a struct. Kernels with the same
/// parameters, as most instantiations of a template are, share one signature.
struct KernelParameter {
  std::string signature;
  std::string name;        ///< As in `n` or `params.stride`.
  std::int64_t offset = 0; ///< In bytes from the start of the first parameter.
  std::int64_t bytes = 0;
  ValueKind kind{};
};

/// A device function that was not inlined. ptxas compiles it once for each kernel that calls it.
struct DeviceFunction {
  std::string name;
  std::string mangled;
  OptionalText kernel; ///< The calling kernel's id.
  std::string arch;
  int target = 0;
  OptionalText file;
  Figure line;
  Figure spill_stores;
  Figure spill_loads;
  Figure stack_bytes;
  Figure code_bytes;
};

struct Diagnostic {
  Severity severity{};
  Phase phase{};
  OptionalText arch;
  OptionalText file;
  Figure line;
  Figure column;
  OptionalText code;
  std::string message;
  std::string detail; ///< The lines under it, such as the chain of instantiations.
};

/// Null if there is none.
[[nodiscard]] inline const Diagnostic* firstError(const std::vector<Diagnostic>& messages) {
  for (const Diagnostic& message : messages)
    if (message.severity == Severity::error)
      return &message;
  return nullptr;
}

enum class EvidenceKind : std::uint8_t {
  spill,
  local_array,
  double_math,
  recursion,
  trap_only,
  empty,
  bounds_ignored,
  wgmma_serialized,
  setmaxnreg_ignored
};
constexpr auto namesOf(EvidenceKind /*tag*/) {
  return std::array{"spill", "local-array",    "double-math",      "recursion",         "trap-only",
                    "empty", "bounds-ignored", "wgmma-serialized", "setmaxnreg-ignored"};
}

/// Something seen in a kernel's code or in what ptxas said of it, at the user's line.
struct Evidence {
  EvidenceKind kind{};
  std::string kernel;
  int target = 0;
  OptionalText file;
  Figure line;
  int instructions = 0;
  int loop_depth = 0;
  std::string text;
};

/// A launch in the source. A dimension or size that is only known at run time is absent. One that can have a few
/// values gives a record for each.
struct Launch {
  std::string kernel_name; ///< By name, since the kernel may be compiled in another unit.
  std::string file;
  int line = 0;
  int column = 0;
  Figure block_x;
  Figure block_y;
  Figure block_z;
  Figure dynamic_shared;
  bool conditional = false; ///< Reached only under a condition that is decided at run time.
  Figure grid_x;
  Figure grid_y;
  Figure grid_z;
  Figure cluster_x; ///< 1 by 1 by 1 if the launch itself sets none.
  Figure cluster_y;
  Figure cluster_z;
  bool cooperative = false;
  bool uncertain = false;     ///< The source allows these values, but a run-time test may rule them out.
  Figure threads_at_most;     ///< For a block that is not known, as after a `min`.
  Figure shared_limit;        ///< What cudaFuncSetAttribute was last given on every path to the launch.
  bool before_opt_in = false; ///< The unit raises the kernel's limit only after this launch.
  OptionalText block_text;    ///< The expressions whose values are not known.
  OptionalText shared_text;
  /// The constant ones, as `OFFSET=VALUE` divided by blanks, with the values of `KernelArgument`.
  OptionalText arguments;
  /// For a grid that is not known whole, its axes as expressions of the kernel's parameters, with `?` for one that
  /// has none: `ceil_div(n, 256); ?; 1`.
  OptionalText grid_formula;

  [[nodiscard]] Figure threads() const {
    // Three 32-bit factors can overflow, and any product that large is far over every limit.
    std::int64_t area = 0;
    std::int64_t volume = 0;
    if (!block_x || !block_y || !block_z)
      return std::nullopt;
    if (__builtin_mul_overflow(*block_x, *block_y, &area) || __builtin_mul_overflow(area, *block_z, &volume))
      return INT64_MAX;
    return volume;
  }
  auto operator<=>(const Launch&) const = default;
};

enum class OptInKind : std::uint8_t { shared_memory, large_cluster };
constexpr auto namesOf(OptInKind /*tag*/) { return std::array{"shared-memory", "large-cluster"}; }

/// A call that raises, or may raise, a kernel's limit on dynamic shared memory or on the size of its clusters.
struct SharedOptIn {
  OptionalText kernel_name; ///< Absent if the kernel is chosen at run time.
  Figure bytes;
  OptInKind kind{};
  auto operator<=>(const SharedOptIn&) const = default;
};

/// A `culens: ignore` comment.
struct Suppression {
  std::string rule; ///< `*` for all.
  std::string file;
  int first_line = 0;
  int last_line = 0;
};

/// One of the user's own files, as it was compiled.
struct SourceFile {
  std::string file;
  std::string text; ///< A digest.
};

/// The `source_note` of a unit that Clang was not asked to read.
inline constexpr const char* source_not_read = "the source was not read";

/// What holds for the unit as a whole.
struct Outcome {
  Status status{};
  std::string compiler; ///< The path of nvcc, Clang, ptxas or the NVRTC library.
  OptionalText toolkit_version;
  OptionalText host_compiler_version;
  OptionalText fatbin;      ///< A digest.
  OptionalText fallback;    ///< Why nvcc was run whole instead of step by step.
  OptionalText source_note; ///< Why launches may be missing.
  OptionalText toolkit;     ///< Its folder.
};

struct UnitFacts {
  Outcome outcome;
  std::vector<Step> steps;
  std::vector<Target> targets;
  std::vector<Kernel> kernels;
  std::vector<DeviceFunction> functions;
  std::vector<Diagnostic> diagnostics;
  std::vector<Evidence> evidence;
  std::vector<Launch> launches;
  std::vector<SharedOptIn> opt_ins;
  std::vector<Suppression> suppressions;
  std::vector<SourceFile> sources;
  std::vector<KernelParameter> parameters;
};

} // namespace culens

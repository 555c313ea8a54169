#pragma once

// What a GPU will do with one launch of a kernel. Counts are for the whole launch, as Nsight Compute gives them.

#include "analyzer/model/listing.h"

namespace culens {

/// A kernel's parameter, or one number or pointer inside a parameter that is a struct.
struct KernelArgument {
  std::string name;        ///< As in `n` or `params.stride`.
  std::int64_t offset = 0; ///< In bytes from the start of the first parameter.
  std::int64_t bytes = 0;
  ValueKind kind{};
  /// Absent if it has to be assumed. For a pointer, its distance from an aligned address, or `null_pointer`. For a
  /// floating-point number, its bits.
  Figure value;

  static constexpr std::int64_t null_pointer = -1;
  auto operator<=>(const KernelArgument&) const = default;
};

/// All that is known of a launch. What is absent is assumed.
struct LaunchInputs {
  std::optional<Extent> block;
  std::optional<Extent> grid;
  std::optional<Extent> cluster;
  Figure dynamic_shared;
  std::vector<KernelArgument> arguments;
  OptionalText grid_formula; ///< As in `Launch`. It only counts where `grid` is absent.

  /// The source's formula for the grid holds for the source's block alone.
  void replaceBlock(const Extent& other) {
    if (block != other)
      grid_formula.reset();
    block = other;
  }

  auto operator<=>(const LaunchInputs&) const = default;
};

/// An input that nothing gave, such as `grid` or `n`, and the value that was taken for it.
struct Assumption {
  std::string name;
  std::string value;
};

enum class MemorySpace : std::uint8_t { shared, global };
constexpr auto namesOf(MemorySpace /*tag*/) { return std::array{"shared", "global"}; }

enum class AccessKind : std::uint8_t { load, store, atomic };
constexpr auto namesOf(AccessKind /*tag*/) { return std::array{"load", "store", "atomic"}; }

/// What a cost rests on: known inputs alone, assumed ones, or data in memory. With `data` there is no cost, nor
/// with `hardware`, which stands for the TMA and `wgmma` accesses whose addresses the hardware makes.
enum class Basis : std::uint8_t { launch, assumed, data, hardware };
constexpr auto namesOf(Basis /*tag*/) { return std::array{"launch", "assumed", "data", "hardware"}; }

/// An element's index `i` becomes `i ^ ((i >> shift) & mask)`, where an element has `element_bytes`.
struct Swizzle {
  std::int64_t element_bytes = 0;
  std::int64_t shift = 0;
  std::int64_t mask = 0;
  std::int64_t cost = 0; ///< Of the access with it.
};

/// The requests that one source line makes in one space, of one kind and width. A request is one warp's execution
/// of one instruction. Its cost is wavefronts for shared memory, and 32-byte sectors for global memory.
struct Access {
  OptionalText file;
  Figure line;
  MemorySpace space{};
  AccessKind kind{};
  std::int64_t width = 0; ///< Bytes for each lane.
  std::int64_t requests = 0;
  Figure cost;
  Figure ideal;
  Basis basis{};
  double share =
      0; ///< Of the work of the kernel's busiest unit, the part that the cost above the ideal is equal to.
  std::vector<std::string> depends_on;    ///< Assumed inputs with other values of which the verdict is another.
  std::vector<std::int64_t> instructions; ///< Their addresses in the SASS.
  std::vector<Figure> lanes; ///< A typical request: each lane's byte offset, or nothing for an inactive lane.
  bool matrices = false; ///< It is an `ldmatrix` or `stmatrix`, in which each of `lanes` names a row of 16 bytes.
  Figure misaligned_at;  ///< A byte offset that is no multiple of `width`, reached on known inputs.
  Figure out_of_bounds_at;        ///< A byte offset past the block's shared memory, reached on known inputs.
  std::optional<Swizzle> swizzle; ///< One that removes this conflict and adds none to the array's other accesses.
};

/// The same for one instruction of the SASS.
struct InstructionCost {
  std::string function; ///< Mangled.
  std::int64_t address = 0;
  std::int64_t access = 0; ///< An index of `Prediction::accesses`.
  std::int64_t requests = 0;
  Figure cost;
  Figure ideal;
};

/// The warp instructions that go to one pipe of the SM, such as `fma`, `alu`, `lsu` or `tensor`.
struct PipeLoad {
  std::string pipe;
  std::int64_t warp_instructions = 0;
};

/// The least number of cycles that one unit needs, if a single SM ran the whole launch.
struct UnitWork {
  std::string unit; ///< `issue`, `l1` or a pipe's name.
  double cycles = 0;
  double lightest_block = 0; ///< The cycles of the sampled block that needs fewest.
  double heaviest_block = 0;
};

struct Prediction {
  Extent block{};
  Extent grid{};
  std::vector<Assumption> assumptions;
  std::int64_t warp_instructions = 0;
  double active_lanes = 0; ///< The share of lanes that take part in an instruction, from 0 to 1.
  /// Some branch or loop is decided by data in memory, or the budget of steps ran out. The counts are then
  /// estimates.
  bool estimated = false;
  std::int64_t unknown_instructions = 0; ///< In the code that ran. Their results were taken as unknown.
  std::vector<std::string> notes;        ///< Sentences on what could not be followed.
  std::vector<Access> accesses;          ///< In the order of their lines.
  std::vector<InstructionCost> instructions;
  std::vector<PipeLoad> pipes;
  std::vector<UnitWork> work;          ///< Counts only what runs whatever the data is.
  std::int64_t memory_bytes = 0;       ///< The distinct bytes of global memory that the launch touches, at least.
  std::optional<LoopSummary> hot_loop; ///< The loop with the most work. Set by extract/predictor.
};

/// The least time that a launch can take on one GPU. Derived from a prediction when it is read.
struct Bound {
  std::int64_t cycles = 0;
  std::string unit; ///< What sets it: a `UnitWork::unit`, or `dram`.
  std::string gpu;  ///< The one asked for, or else a well-known one of the kernel's architecture.
  std::int64_t sms = 0;
  double microseconds = 0;
  std::optional<double> waves;     ///< How many times the grid fills the GPU. Absent without an occupancy.
  std::optional<double> tail_loss; ///< The share of all waves' room for blocks that the last wave leaves empty.
};

} // namespace culens

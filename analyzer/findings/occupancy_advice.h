#pragma once

// For the rules about occupancy.

#include "analyzer/findings/rules.h"

namespace culens {

/// Whether the kernel was written to have an SM to itself: it shares out the SM's registers with `setmaxnreg`, its
/// launch bounds ask for the one block that it gets, or it opts in to most of the SM's shared memory.
[[nodiscard]] bool isBuiltForOneBlock(const KernelResult& result);
/// Whether its occupancy is known, and is the user's to change.
[[nodiscard]] bool wantsOccupancyAdvice(const KernelResult& result);
/// For a kernel whose block is not known, the occupancy at each usual size that it can be launched with.
[[nodiscard]] std::vector<std::pair<std::int64_t, double>> occupancyAtUsualBlocks(const KernelResult& result);

/// How a block's registers can be shared out among the roles of `setmaxnreg`.
struct RoleBudget {
  std::int64_t warpgroups = 0;
  std::int64_t least = 0;     ///< The fewest registers that a thread keeps.
  std::int64_t with_most = 0; ///< The warpgroups that can have the largest count while the others keep the fewest.
};
/// Absent without `setmaxnreg`, and if the block is not known.
[[nodiscard]] std::optional<RoleBudget> roleBudgetOf(const KernelResult& result);

/// "at 256 threads a block".
[[nodiscard]] std::string describeBlock(const Occupancy& occupancy);

} // namespace culens

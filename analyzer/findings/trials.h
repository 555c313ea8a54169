#pragma once

// Which attributes are worth trying on a kernel, and which of the outcomes are worth having.

#include "analyzer/model/tuning.h"
#include "analyzer/occupancy/occupancy.h"

namespace culens {

/// `__launch_bounds__(block, blocks)`, or `__maxnreg__(registers)`.
struct Attempt {
  Figure blocks;
  Figure registers;
};

/// One attempt at bounds for each nearby number of blocks per SM, and a cap at each of their register budgets.
[[nodiscard]] std::vector<Attempt> attemptsFor(const ArchLimits& arch, const KernelResult& result,
                                               const Occupancy& occupancy);

/// The occupancy of a kernel that asks for `demand` itself, at the block and dynamic shared memory of `launch`.
[[nodiscard]] Occupancy occupancyAt(const ArchLimits& arch, BlockDemand demand, const Occupancy& launch);

/// The figures of a kernel whose architecture is known.
[[nodiscard]] Trial trialOf(const KernelResult& result, const Occupancy& launch);

void addSpills(Trial& trial, Figure stores, Figure loads);

void markFrontier(std::vector<Trial>& trials);

} // namespace culens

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

/// The figures of a kernel whose architecture is known, at the block and dynamic shared memory of `launch`.
[[nodiscard]] Trial trialOf(const KernelResult& result, const Occupancy& launch);

void markFrontier(std::vector<Trial>& trials);

/// Ranks the trials that have a bound. If their launches do different amounts of work, it notes that instead.
void rankByBound(Tuning& tuning);

} // namespace culens

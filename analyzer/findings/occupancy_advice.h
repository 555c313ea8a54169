#pragma once

// For the rules about occupancy.

#include "analyzer/findings/rules.h"

namespace culens {

/// Whether the kernel was written to have an SM to itself: it shares out the SM's registers with `setmaxnreg`, or
/// its launch bounds ask for the one block that it gets.
[[nodiscard]] bool isBuiltForOneBlock(const KernelResult& result);
/// Whether its occupancy is known, and is the user's to change.
[[nodiscard]] bool wantsOccupancyAdvice(const KernelResult& result);
/// "at 256 threads a block".
[[nodiscard]] std::string describeBlock(const Occupancy& occupancy);

} // namespace culens

#pragma once

#include "analyzer/compile/unit_files.h"

namespace culens {

/// Adds one target to the unit from its PTX, its cubin and ptxas's log, and moves the unit's messages about that
/// PTX to the source lines behind it.
void readTarget(Compilation& compilation, UnitFiles& files, const PlannedTarget& planned, bool list_kernels,
                Unit& unit);

/// Whether nvdisasm failed on the unit's code. It may work the next time, so such facts must not be cached.
[[nodiscard]] bool disassemblyFailed(const UnitFacts& facts);

} // namespace culens

#pragma once

// Runs a few warps again with other inputs, to learn how far a verdict can be trusted.

#include "analyzer/predict/accesses.h"
#include "analyzer/predict/assumptions.h"

namespace culens::predict {

/// Sets `depends_on` for the costly accesses that another value of an assumed input would make cheap.
void findDependences(const Program& program, const AssumedLaunch& assumed, std::vector<LineAccess>& accesses);

/// Sets `misaligned_at` and `out_of_bounds_at` where the fault also happens with every assumed input unknown, and
/// with no loop extrapolated.
void confirmFaults(const Program& program, const AssumedLaunch& assumed, const Survey& survey,
                   std::vector<LineAccess>& accesses);

} // namespace culens::predict

#pragma once

// Compiles some kernels of a unit without the others. The result is a preview: it is never stored.

#include "analyzer/analysis/analysis.h"

namespace culens {

/// The units that have a kernel that matches, and those that failed. Throws if there are none.
[[nodiscard]] std::vector<Unit> analyzeKernels(CompileContext& context, const std::vector<UnitRequest>& units,
                                               const std::string& pattern, Capacity capacity,
                                               const ProgressListener& on_progress);

} // namespace culens

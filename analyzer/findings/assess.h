#pragma once

#include "analyzer/model/assessment.h"
#include "analyzer/model/settings.h"

namespace culens {

/// Joins each kernel to its launches, callees and evidence. Occupancy and findings are left empty.
[[nodiscard]] Assessment collectKernels(std::shared_ptr<const Run> run);

/// Derives every kernel's occupancy, and the findings.
[[nodiscard]] Assessment assess(std::shared_ptr<const Run> run, const Settings& settings);

} // namespace culens

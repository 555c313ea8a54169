#pragma once

#include "analyzer/findings/rules.h"
#include "analyzer/model/settings.h"

namespace culens {

/// Drops what the settings or a comment silence, and makes one finding of each problem, worst first.
[[nodiscard]] std::vector<Finding> groupObservations(const Run& run, const std::vector<Observation>& observations,
                                                     const Settings& settings);

} // namespace culens

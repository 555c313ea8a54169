#pragma once

#include "analyzer/store/store.h"

namespace culens {

/// Every run that has the kernel, cut down to what the kernel's figures and occupancy depend on: its unit's
/// targets, its callees, and its launches and opt-ins in any unit. Of `info`, only the id is filled in.
[[nodiscard]] std::vector<Run> loadRunsOfKernel(Store& store, const std::string& kernel);

} // namespace culens

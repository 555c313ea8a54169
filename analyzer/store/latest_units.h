#pragma once

// The newest thing that the history knows of each unit, whichever run it is in. Failed compiles are passed over.

#include "analyzer/store/store.h"

namespace culens {

struct LatestUnit {
  RunInfo run;
  Unit unit;
};

[[nodiscard]] std::optional<LatestUnit> latestUnit(Store& store, const UnitName& name);
/// The units with kernels that are defined in this file, those with the fewest kernels first.
[[nodiscard]] std::vector<UnitName> unitsWithKernelsIn(Store& store, const std::string& file);
/// The units that launch this unit's kernels, or compile kernels that it only launches.
[[nodiscard]] std::vector<UnitName> unitsLinkedByLaunches(Store& store, const UnitName& name);

} // namespace culens

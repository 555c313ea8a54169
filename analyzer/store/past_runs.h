#pragma once

// What comparisons and `culens history` need of the runs in a store.

#include "analyzer/store/store.h"

namespace culens {

struct StepTime {
  UnitName unit;
  Phase phase{};
  OptionalText arch;
  double ms = 0; ///< Of the processor, where that is known.
};

/// From the last `runs` runs that compiled anything and are no newer than `base`, oldest first, without `head`.
[[nodiscard]] std::vector<StepTime> stepTimesUpTo(Store& store, const RunInfo& base, const RunInfo& head,
                                                  int runs);

/// Gives a run of a past commit that commit's place in time, and the branch that it was found on.
void placeRun(Store& store, std::int64_t run, const std::string& started_at, const OptionalText& branch);

} // namespace culens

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

/// The source files of the units in the newest complete run of the whole project.
[[nodiscard]] std::vector<std::string> filesOfLatestWholeRun(Store& store);
/// The user's files that the run's units read, headers included.
[[nodiscard]] std::vector<std::string> sourceFilesOf(Store& store, std::int64_t run);
/// False if all its units came from the cache.
[[nodiscard]] bool compiledAnyUnit(Store& store, std::int64_t run);

/// Says that the run is not of its commit alone.
void markDirty(Store& store, std::int64_t run);

/// Gives a run of a past commit that commit's place in time, and the branch that it was found on.
/// It comes before the time `successor` in any case. It counts as clean, whatever configuring it wrote.
void placeRun(Store& store, std::int64_t run, const std::string& started_at, const OptionalText& branch,
              const OptionalText& successor);

} // namespace culens

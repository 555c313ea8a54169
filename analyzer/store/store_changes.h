#pragma once

// For a reader that stays open while other processes write.

#include "analyzer/store/store.h"

namespace culens {

/// Differs from the last answer on this connection if another has written since.
[[nodiscard]] std::int64_t dataVersion(Store& store);

struct RunProgress {
  std::int64_t finished_units = 0;
  std::string results; ///< Changes whenever one of the run's units gets a result, or another one.
};

/// By run id.
[[nodiscard]] std::map<std::int64_t, RunProgress> progressOfRuns(Store& store);

} // namespace culens

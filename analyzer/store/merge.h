#pragma once

#include "analyzer/store/store.h"

namespace culens {

/// Copies the runs of `from`, each in one transaction, and joins shards of one analysis into one run. What `into`
/// already has is left as it is. Returns the ids that the runs have there.
std::vector<std::int64_t> mergeRuns(Store& into, Store& from);

} // namespace culens

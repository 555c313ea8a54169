#pragma once

#include "analyzer/store/store.h"
#include "analyzer/support/file_lock.h"

namespace culens {

struct PruneRequest {
  std::optional<double> max_age_days;
  Figure max_bytes;
  bool dry_run = false;
};

/// Drops runs, oldest first, and the artifacts and cache entries that only they used. The newest run and every
/// labelled one stay, even if the store is then over the size.
Pruned pruneStore(Store& store, const PruneRequest& request);

[[nodiscard]] inline fs::path pruningLockFile(Store& store) { return store.database().file().string() + "-lock"; }

/// Whoever relies on a cache entry or an artifact between transactions shares this lock.
[[nodiscard]] inline FileLock lockAgainstPruning(Store& store, FileLock::Kind kind = FileLock::Kind::shared) {
  return {pruningLockFile(store), kind};
}

} // namespace culens

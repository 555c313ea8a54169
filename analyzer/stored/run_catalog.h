#pragma once

// The list of runs at one moment.

#include "analyzer/git/commit_notes.h"
#include "analyzer/model/run.h"

namespace culens {

struct CatalogEntry {
  RunSummary summary;
  std::int64_t finished_units = 0;
  std::optional<CommitNote> commit;
  std::string stamp; ///< Changes with anything that the run's assessment depends on.

  [[nodiscard]] const RunInfo& info() const { return summary.info; }
};

struct RunCatalog {
  fs::path root;
  fs::path database;
  std::string revision;           ///< Changes with any stamp.
  std::vector<CatalogEntry> runs; ///< The latest first.

  [[nodiscard]] const CatalogEntry* find(std::int64_t run) const;
  /// Oldest first. A clean checkout counts from its commit, so that a past filled in later lies in the past.
  [[nodiscard]] std::vector<const CatalogEntry*> inHistoryOrder() const;
  /// The complete run before this one in history, on its branch if there is one. Null for the first.
  [[nodiscard]] const CatalogEntry* previous(const CatalogEntry& run) const;
};

} // namespace culens

#pragma once

// The list of runs at one moment.

#include "analyzer/git/commit_notes.h"
#include "analyzer/query/run_choice.h"

#include <map>
#include <mutex>

namespace culens {

struct CatalogEntry {
  RunSummary summary;
  std::int64_t finished_units = 0;
  std::optional<CommitNote> commit;
  std::string stamp;    ///< Changes with anything that the run's assessment depends on.
  bool running = false; ///< A process is still working on it.
  bool partial = false; ///< It is complete, and holds less of the project than other runs do.

  [[nodiscard]] const RunInfo& info() const { return summary.info; }
};

/// Runs are chosen as on the command line, by query/run_choice.h. Several threads may use it at once.
class RunCatalog {
public:
  /// `entries` are the latest first.
  RunCatalog(std::vector<CatalogEntry> entries, std::shared_ptr<Revisions> revisions);

  fs::path root;
  fs::path database;
  std::string revision; ///< Changes with any stamp, and when a run stops.
  std::vector<CatalogEntry> runs;

  [[nodiscard]] const CatalogEntry* find(std::int64_t run) const;
  /// By id, label or git revision, and as the base of `head` if there is one. Throws, with the remedy, if none.
  [[nodiscard]] RunChoice named(const std::string& name, const CatalogEntry* head = nullptr) const;
  /// What `culens diff` compares the run with by default. Absent for the first.
  [[nodiscard]] std::optional<RunChoice> baseOf(const CatalogEntry& run) const;

  /// Oldest first. A clean checkout counts from its commit, so that a past filled in later lies in the past.
  [[nodiscard]] std::vector<const CatalogEntry*> inHistoryOrder() const;
  /// The runs whose totals can be drawn in one line with those of `like`, or with those of most runs if that is
  /// null. Totals over all architectures also need the same --arch.
  [[nodiscard]] std::vector<std::int64_t> trendOf(const CatalogEntry* like, bool over_all_archs) const;

private:
  std::vector<RunSummary> summaries_;
  std::shared_ptr<Revisions> revisions_;
  mutable std::mutex bases_mutex_;
  mutable std::map<std::int64_t, std::optional<RunChoice>> bases_;
};

} // namespace culens

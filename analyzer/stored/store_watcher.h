#pragma once

#include "analyzer/query/run_totals.h"
#include "analyzer/stored/git_revisions.h"
#include "analyzer/stored/project_database.h"
#include "analyzer/stored/run_catalog.h"
#include "analyzer/support/memo.h"

#include <condition_variable>
#include <deque>
#include <thread>

namespace culens {

/// Reads a database for as long as a dashboard is open. It follows other processes' writes, edits of culens.toml,
/// and the file's creation, removal or replacement. Several threads may use it at once.
class StoreWatcher {
public:
  StoreWatcher(fs::path folder, std::optional<fs::path> database);
  ~StoreWatcher();
  StoreWatcher(const StoreWatcher&) = delete;
  StoreWatcher& operator=(const StoreWatcher&) = delete;

  /// As of now. Empty while there is no database; throws if that or culens.toml cannot be read.
  [[nodiscard]] std::shared_ptr<const RunCatalog> catalog();
  /// A connection that no other thread uses until it is dropped.
  [[nodiscard]] std::shared_ptr<ProjectDatabase> borrowDatabase();

  [[nodiscard]] std::shared_ptr<const Assessment> assessment(const CatalogEntry& run);
  /// See RunLoading.
  [[nodiscard]] std::shared_ptr<const Assessment> assessmentWithEarlierCosts(const CatalogEntry& run);
  /// The kernel alone, with its occupancy, in each run that has it. By run id.
  [[nodiscard]] std::map<std::int64_t, Assessment> kernelHistory(const std::string& kernel);

  /// Totals take a whole assessment, so a background thread works them out, in the order first asked for. Null
  /// until then, and empty for a run that cannot be read.
  [[nodiscard]] std::shared_ptr<const std::optional<RunTotals>> totalsIfReady(const CatalogEntry& run);

private:
  [[nodiscard]] std::shared_ptr<const RunCatalog> readCatalog();
  void addCommitNotes(RunCatalog& catalog);
  [[nodiscard]] Assessment assessStored(std::int64_t run, bool earlier_costs);
  void computeTotals();

  fs::path folder_;
  std::optional<fs::path> database_;

  std::mutex catalog_mutex_;
  std::unique_ptr<ProjectDatabase> watcher_;
  std::string files_seen_;
  std::int64_t data_version_ = 0;
  std::shared_ptr<const RunCatalog> catalog_;
  std::vector<fs::path> checkouts_;
  std::shared_ptr<GitRevisions> revisions_; ///< Of those checkouts.
  std::map<std::string, std::optional<CommitNote>> commit_notes_;

  std::mutex connections_mutex_;
  std::vector<std::unique_ptr<ProjectDatabase>> idle_connections_;
  int edition_ = 0; ///< Counts the times that the database or culens.toml became another.

  Memo<UnitFacts> facts_;
  Memo<Assessment> assessments_;

  std::mutex totals_mutex_;
  std::condition_variable totals_wanted_;
  std::deque<std::pair<std::int64_t, std::string>> totals_queue_;
  struct StampedTotals {
    std::string stamp;
    std::shared_ptr<const std::optional<RunTotals>> totals;
  };
  std::map<std::int64_t, StampedTotals> totals_;
  bool closing_ = false;
  std::thread totals_thread_;
};

} // namespace culens

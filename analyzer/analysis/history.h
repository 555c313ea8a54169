#pragma once

// Fills the store in with runs of past commits.

#include "analyzer/analysis/project_analysis.h"
#include "analyzer/git/past_checkout.h"

namespace culens {

struct HistoryRequest {
  std::string range;
  std::vector<std::string> touching; ///< If any, only commits that change these paths.
  Figure max_count;                  ///< Only so many of the newest.
  /// Run in each checkout to make its compile database. Without it, today's commands are used.
  OptionalText configure;
  bool again = false; ///< Analyze a commit even if it has a run.
  AnalyzeRequest analysis;
};

struct PastRun {
  PastCommit commit;
  std::int64_t run = 0;
  bool recorded_before = false;
};

/// Calls `on_run` for each commit, oldest first. One that has none of the files is passed over with a note.
void recordHistory(ProjectDatabase& runs, const HistoryRequest& request, Cancellation& cancellation,
                   const std::function<void(const PastRun&)>& on_run);

} // namespace culens

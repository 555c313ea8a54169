#pragma once

// The two kinds of tuning. Each fills in a tuning's trials, with the source as it stands first.

#include "analyzer/trials/trial_judge.h"

namespace culens {

struct TuningJob {
  TrialCompiler& compiler;
  TrialJudge& judge;
  const TuneRequest& request;
  /// Calls `work` with each number below the count, in parallel, and reports the progress.
  std::function<void(std::size_t count, const std::function<void(std::size_t)>& work)> run_each;
};

/// Launch bounds and register caps.
void tryAttributes(const TuningJob& job, Tuning& tuning);

/// Each combination of the request's values. A value may also change the launch and the template's arguments, so
/// the source is read again for each.
void sweepSettings(const TuningJob& job, Tuning& tuning);

} // namespace culens

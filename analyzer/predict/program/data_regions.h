#pragma once

// A branch on data in memory cannot be followed. The lanes go on where its ways meet again, and lose what the code
// between may have changed.

#include "analyzer/predict/program/program.h"

namespace culens::predict {

struct DataRegion {
  int resume = none; ///< The segment at which the ways meet. `none` if they only meet outside the function.
  std::vector<Slot> written;
  bool stores_locals = false;
  std::vector<std::pair<int, double>> guessed_runs; ///< Of segments: each way is as likely, and a loop runs once.
  std::vector<std::pair<int, double>> guessed_requests; ///< Of sites.
};

/// For the branch at the end of that segment.
[[nodiscard]] DataRegion regionAfter(const Program& program, int branch);

} // namespace culens::predict

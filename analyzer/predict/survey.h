#pragma once

// Runs the sampled warps of a launch, and scales their counts up to all of it.

#include "analyzer/predict/units.h"
#include "analyzer/predict/warp/interpreter.h"

#include <cmath>

namespace culens::predict {

struct Survey {
  Counts counts;
  std::vector<SiteLog> sites;
  Doubts doubts;
  PerUnit lightest_block{};
  PerUnit heaviest_block{};
  double distinct_bytes = 0; ///< Of global memory.
};

[[nodiscard]] Survey surveyLaunch(const Program& program, const ConcreteLaunch& launch, const Units& units,
                                  bool is_assumed);

/// Assumed sizes can multiply to more than a number holds.
[[nodiscard]] inline std::int64_t whole(double count) { return std::llround(std::min(count, 0x1p53)); }

} // namespace culens::predict

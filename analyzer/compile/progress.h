#pragma once

#include <functional>
#include <string>

namespace culens {

struct Progress {
  int units = 0;
  int finished_units = 0;
  double fraction = 0; ///< Of the estimated compile time.
  std::string activity;
};

/// Called on the scheduler's threads, one call at a time.
using ProgressListener = std::function<void(const Progress&)>;

} // namespace culens

#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "analyzer/analysis/analysis.h"

namespace culens {

/// Shows progress on standard error for as long as it lives: a bar on a terminal, else a line now and then.
class ProgressBar {
public:
  /// `noun` is what is counted, in the singular.
  explicit ProgressBar(std::string noun);
  ~ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;

  [[nodiscard]] ProgressListener listener();

private:
  using Clock = std::chrono::steady_clock;
  void draw() const;

  std::string noun_;
  bool on_terminal_;
  Clock::time_point start_ = Clock::now();
  std::mutex mutex_;
  std::condition_variable_any stopped_;
  Progress progress_;
  std::optional<Clock::time_point> expected_end_;
  std::jthread ticker_;
};

} // namespace culens

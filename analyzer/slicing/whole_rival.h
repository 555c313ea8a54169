#pragma once

#include "analyzer/slicing/slice_steps.h"

#include <future>

namespace culens {

/// Runs a target's cicc on the whole unit in the background, while the caller finds out what to slice and tries
/// that. Whichever ends first stops the other, so that slicing never costs time.
class WholeRival {
public:
  WholeRival(const Compilation& compilation, const PlannedTarget& target, std::string text);
  /// Stops it.
  ~WholeRival() { stop_.request(); }
  WholeRival(const WholeRival&) = delete;
  WholeRival& operator=(const WholeRival&) = delete;

  /// For the steps of the slice.
  [[nodiscard]] const ProcessLimits& limits() const { return limits_; }
  [[nodiscard]] bool hasEnded() const { return stop_.requested(); }
  /// Waits for the compilation in which cicc has run.
  [[nodiscard]] const Compilation& finish();

private:
  Compilation twin_;
  Cancellation stop_;
  ProcessLimits limits_;
  std::future<void> cicc_;
  std::future<void> relay_;
};

} // namespace culens

#pragma once

// Tests on a kernel's figures. `--where` and the dashboard's search box read them alike.

#include "analyzer/model/metrics.h"

namespace culens {

inline constexpr std::string_view comparison_signs = "<>=!";

/// The metric that has this key or heading, in any letter case. Null if there is none.
[[nodiscard]] const Metric* metricCalled(std::string_view name);
/// The same, or the only one that starts so. Throws at any other name, and lists `other_choices` and the metrics.
[[nodiscard]] const Metric& requireMetric(std::string_view name, std::string_view other_choices = "");

/// Whether a number may end in this word, such as `KiB` or `%`.
[[nodiscard]] bool isUnitOf(const Metric& metric, std::string_view word);

/// A test such as `regs>64`, `spills>=1KiB` or `occupancy<50%`. A kernel without that figure fails it.
struct Condition {
  const Metric* metric = nullptr;
  std::string comparison;
  double value = 0;
  double rounding = 0; ///< A figure this near counts as equal, so that 66.7% finds two thirds.

  /// Throws, with the remedy, if the text is no such test.
  [[nodiscard]] static Condition parse(std::string_view text);
  [[nodiscard]] bool holds(const KernelResult& result) const;
};

} // namespace culens

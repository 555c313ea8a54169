#pragma once

#include "analyzer/model/assessment.h"

#include <span>

namespace culens {

/// One figure of a kernel result. Sorting, filtering, tables and CSV all go by this table.
struct Metric {
  enum class Unit : std::uint8_t { count, bytes, fraction, milliseconds };

  std::string_view key;
  std::string_view heading;
  Unit unit;
  bool lower_is_worse;
  std::optional<double> (*read)(const KernelResult&);
};

[[nodiscard]] std::span<const Metric> allMetrics();
[[nodiscard]] const Metric* findMetric(std::string_view key);

/// Bytes of spill stores and loads in the kernel and in the functions that it calls.
[[nodiscard]] Figure totalSpills(const KernelResult& result);

} // namespace culens

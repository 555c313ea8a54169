#pragma once

#include "analyzer/model/assessment.h"

#include <span>

namespace culens {

/// One figure of a kernel result. Tables, sorting, search, CSV, JSON, comparisons, baseline files, budgets and the
/// dashboard's API all go by the table of these in metrics.cpp.
struct Metric {
  enum class Unit : std::uint8_t { count, bytes, fraction, milliseconds };
  /// How loudly a comparison shows that the figure got worse.
  enum class Alarm : std::uint8_t { none, warning, error };
  /// When a table of changes has a column for it. A `detail` comes last, and alone keeps no two rows apart.
  enum class Shown : std::uint8_t { never, detail, if_changed, always };
  using Reader = std::optional<double> (*)(const KernelResult&);

  /// Its part in a comparison.
  struct Change {
    Shown shown = Shown::detail;
    Alarm alarm = Alarm::none;
    int expendable = 6;         ///< A narrow terminal drops the columns with the highest number first.
    std::string_view heading;   ///< If it is not the metric's own.
    bool of_new_kernel = false; ///< Worth a column for a kernel that was added.
    bool counts = true;         ///< A kernel counts as changed if this alone differs.
    Reader reader = nullptr;    ///< If comparisons mean another figure by the key.
  };

  std::string_view key;
  std::string_view heading;
  Unit unit = Unit::count;
  bool lower_is_worse = false;
  std::string_view budget_key; ///< In `[[budget]]`. Empty if it can have no limit.
  /// Reads a figure that has a member in the model, and a fixed place in each file format. A metric without one is
  /// *keyed*: its value is in `Kernel::figures`, and every format writes it under its key.
  Reader member = nullptr;
  /// Works out a keyed metric that is no fact. Where it gives nothing, the value that a file stated is used.
  Reader derived = nullptr;
  /// If tables of kernels show another figure under the heading than files hold under the key.
  Reader listed = nullptr;
  Change change;
  bool predicted = false; ///< It comes from a prediction, and so can rest on assumptions.

  [[nodiscard]] std::optional<double> read(const KernelResult& result) const;
  /// The figure as tables show it, which conditions and sorting go by.
  [[nodiscard]] std::optional<double> readAsListed(const KernelResult& result) const;
  /// The figure as comparisons and baseline files mean it.
  [[nodiscard]] std::optional<double> readToCompare(const KernelResult& result) const;
};

[[nodiscard]] std::span<const Metric> allMetrics();
[[nodiscard]] const Metric* findMetric(std::string_view key);

/// Calls `visit(key, figure)` for each keyed metric.
template <class Visitor>
void forEachKeyedFigure(const KernelResult& result, const Visitor& visit) {
  for (const Metric& metric : allMetrics())
    if (metric.member == nullptr) {
      const std::optional<double> value = metric.read(result);
      visit(metric.key, value ? Figure(static_cast<std::int64_t>(*value)) : std::nullopt);
    }
}

/// Bytes of spill stores and loads in the kernel and in the functions that it calls.
[[nodiscard]] Figure totalSpills(const KernelResult& result);
/// Bytes of stack in the kernel's frame, with its callees' frames where those are known.
[[nodiscard]] Figure totalStack(const KernelResult& result);

} // namespace culens

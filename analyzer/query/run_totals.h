#pragma once

// A run in a few figures, for trends.

#include "analyzer/model/assessment.h"

#include <map>

namespace culens {

/// A sum or mean is over the results that have the figure, and absent if none has.
struct Totals {
  std::int64_t kernels = 0;
  std::int64_t results = 0; ///< One for each kernel and architecture.
  Figure spilling_results;
  Figure spill_bytes;
  Figure code_bytes;
  std::optional<double> mean_registers;
  std::optional<double> mean_occupancy;
  std::int64_t errors = 0; ///< Findings.
  std::int64_t warnings = 0;
  std::int64_t infos = 0;
  std::optional<double> compile_ms; ///< The steps' wall times, summed.
  Figure peak_rss_bytes;
  std::int64_t untimed_steps = 0; ///< Of the whole run. `compile_ms` leaves them out.
};

struct RunTotals {
  Totals all;
  std::map<std::string, Totals> by_arch;
};

[[nodiscard]] RunTotals totalsOf(const Assessment& assessment);

} // namespace culens

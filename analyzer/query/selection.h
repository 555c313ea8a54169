#pragma once

// Narrowing and ordering a run's kernels.

#include "analyzer/model/metrics.h"

namespace culens {

/// A test such as `registers>64` or `occupancy<50%`. A kernel without that figure fails it.
struct Condition {
  const Metric* metric = nullptr;
  std::string comparison;
  double value = 0;

  /// Throws, with the remedy, if the text is no such test.
  [[nodiscard]] static Condition parse(std::string_view text);
  [[nodiscard]] bool holds(const KernelResult& result) const;
};

struct KernelFilter {
  OptionalText name;
  OptionalText file; ///< Part of, or a pattern for, the path of the kernel's definition or of its unit.
  std::vector<std::string> archs;
  std::vector<Condition> conditions;
};

/// Keeps the kernels that pass, and the findings about any of them.
void applyFilter(Assessment& assessment, const KernelFilter& filter);

/// Worst first by a metric's key; `worst`, by failing launches, spills, stack, occupancy and registers in turn; or
/// `name` or `file`. Throws at any other.
void sortKernels(std::vector<KernelResult>& kernels, std::string_view order);

} // namespace culens

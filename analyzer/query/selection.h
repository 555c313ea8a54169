#pragma once

// Narrowing and ordering a run's kernels.

#include "analyzer/query/condition.h"

namespace culens {

struct KernelFilter {
  OptionalText name;
  OptionalText file; ///< Part of, or a pattern for, the path of the kernel's definition or of its unit.
  std::vector<std::string> archs;
  std::vector<Condition> conditions;
};

/// Keeps the kernels that pass, and the findings about any of them.
void applyFilter(Assessment& assessment, const KernelFilter& filter);

/// Worst first by a metric's name; `worst`, by failing launches, spills, stack, occupancy and registers in turn;
/// or `name` or `file`. Throws at any other.
void sortKernels(std::vector<KernelResult>& kernels, std::string_view order);

} // namespace culens

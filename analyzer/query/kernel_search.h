#pragma once

// One search box for a run's kernels, and the rows of a table that folds templates.

#include "analyzer/query/selection.h"

namespace culens {

/// Words that all have to hold. A name, a sign and a number are a condition, such as `regs>64`. Any other word is
/// part of the kernel's short or whole name, id, file or unit, in any letter case.
class KernelSearch {
public:
  /// `tile<64` and `Rows=64` are conditions, unless they begin a name or an argument in one of the `searched`
  /// runs. Throws, with the remedy, at a faulty condition.
  KernelSearch(std::string_view text, std::initializer_list<const Assessment*> searched);
  [[nodiscard]] bool matches(const KernelResult& result) const;

private:
  std::vector<std::string> words_;
  std::vector<Condition> conditions_;
};

/// The instantiations of one template, or one plain kernel.
struct KernelFamily {
  std::string key; ///< The same in every run.
  std::vector<const KernelResult*> results;
  std::size_t kernels = 0;
};

/// Families in the order of their first results, and each family's results in the order given.
[[nodiscard]] std::vector<KernelFamily> foldFamilies(const std::vector<KernelResult>& results);
/// The same for single kernels, keyed by id.
[[nodiscard]] std::vector<KernelFamily> foldArchitectures(const std::vector<const KernelResult*>& results);

} // namespace culens

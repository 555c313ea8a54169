#pragma once

// The grid that the source works out from the kernel's own arguments.

#include "analyzer/model/prediction.h"
#include "analyzer/support/expression.h"

namespace culens::predict {

class SourceGrid {
public:
  /// Takes `Launch::grid_formula`.
  explicit SourceGrid(const OptionalText& formula);

  /// Whether every axis has a formula.
  [[nodiscard]] bool isWhole() const;
  [[nodiscard]] bool uses(const KernelArgument& argument) const;

  /// `rest` gives the axes that have no formula. Absent if an argument has no value, or if no GPU takes the grid.
  [[nodiscard]] std::optional<Extent> evaluate(const std::vector<KernelArgument>& arguments,
                                               Extent rest = {1, 1, 1}) const;

private:
  std::array<std::optional<Expression>, 3> axes_;
};

} // namespace culens::predict

#pragma once

// A grid that is only known at run time, written in terms of the kernel's own arguments.

#include "analyzer/launches/launch_cases.h"

namespace culens {

struct NamedTerm {
  std::string name;
  const Term* term = nullptr;
};

/// As `Launch::grid_formula` holds it. Absent if the grid is known whole, or if no axis can be written.
[[nodiscard]] OptionalText gridFormulaOf(const TermExtent& grid, const std::vector<NamedTerm>& arguments,
                                         Solver& solver);

} // namespace culens

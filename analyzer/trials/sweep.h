#pragma once

// The values that `culens tune` is asked to try, and the combinations that they make.

#include "analyzer/support/expression.h"

#include <map>
#include <vector>

namespace culens {

/// Names that take their values together: one name with a list, or several with a list of tuples.
struct SweepAxis {
  std::vector<std::string> names;
  std::vector<std::vector<std::string>> tuples;
  bool are_macros = false; ///< To be defined on the command line, whatever the source has.
};

/// Reads `TILE=16,32`, `BK=8..32+8`, `BM=32..256*2` or `BM,BN=(64,64),(128,64)`.
[[nodiscard]] SweepAxis parseAxis(std::string_view text);

/// The items of a list, trimmed. A comma in brackets or among template arguments does not end one.
[[nodiscard]] std::vector<std::string> splitList(std::string_view text);

using NamedValues = std::map<std::string, std::string>;

/// Throws if the expression has a name that is not among the values, or whose value is no number.
[[nodiscard]] std::int64_t evaluateWith(const Expression& expression, const NamedValues& values);

struct Combinations {
  std::vector<std::string> names;
  std::vector<std::vector<std::string>> values; ///< For each combination, in the order of the names.
  std::int64_t dropped = 0;                     ///< By the constraints.

  /// One combination's values, and the fixed ones of other names.
  [[nodiscard]] NamedValues valuesOf(std::size_t index, NamedValues fixed) const;
};

/// Those that meet all constraints, which may also use the `fixed` names. Throws if there are none, or too many.
[[nodiscard]] Combinations combine(const std::vector<SweepAxis>& axes, const std::vector<Expression>& constraints,
                                   const NamedValues& fixed);

} // namespace culens

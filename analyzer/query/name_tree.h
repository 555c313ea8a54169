#pragma once

// A kernel's name as a tree of template arguments, with the short forms that people can read.

#include "analyzer/model/facts.h"

#include <string_view>

namespace culens {

struct NameNode {
  std::string_view whole; ///< Points into the kernel's name.
  std::string key;        ///< The template parameter that it is given for. Empty if that is not known.
  std::string qualified;  ///< Without its arguments: `cutlass::gemm::GemmShape`.
  std::string label;      ///< Without its namespaces too: `GemmShape`.
  /// With its arguments, as in `GemmShape<128, 128, 32>`. Empty if that is long. A type that only wraps a number,
  /// as `cute::C<128>` does, is that number.
  std::string brief;
  std::vector<NameNode> arguments;

  /// `Stages=3` for the value `3`.
  [[nodiscard]] std::string itemFor(std::string_view value) const;
};

[[nodiscard]] NameNode nameTreeOf(const Kernel& kernel);

/// What stands between the commas of a list, outside any brackets.
[[nodiscard]] std::vector<std::string_view> splitArguments(std::string_view list);

} // namespace culens

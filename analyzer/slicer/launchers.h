#pragma once

// The user's host code that decides which instantiations of the user's kernel templates there are.

#include "analyzer/slicer/outline.h"

#include <llvm/ADT/DenseSet.h>

namespace culens {

struct Launchers {
  /// All that names a kernel template, or names something else in this set.
  llvm::DenseSet<DeclarationId> all;
  /// Those that are compiled whether or not anything uses them, in the order of the text.
  std::vector<DeclarationId> roots;
};

/// It goes by names alone, and so errs towards more.
[[nodiscard]] Launchers findLaunchers(const Outline& outline);

} // namespace culens

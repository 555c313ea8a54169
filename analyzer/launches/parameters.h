#pragma once

// A kernel's parameters as the numbers and pointers that they consist of.

#include "analyzer/launches/flow/memory.h"
#include "analyzer/model/facts.h"

#include <clang/AST/Type.h>

namespace clang {
class FunctionDecl;
} // namespace clang

namespace culens {

struct ParameterPart {
  KernelParameter described; ///< Without its signature.
  std::size_t parameter = 0;
  PartPath path; ///< Within that parameter. An element of an array has only its `elements` entry.
  std::vector<std::int64_t> elements; ///< The index for each step of `path` that has no field.
  clang::QualType type;
  bool ambiguous = false; ///< Two base classes of one type give another part the same path.
};

/// In the order of their offsets. The list ends early where an offset is not certain, or at a few hundred parts.
[[nodiscard]] std::vector<ParameterPart> parameterPartsOf(const clang::FunctionDecl& kernel);

} // namespace culens

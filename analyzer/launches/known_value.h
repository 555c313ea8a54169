#pragma once

#include "analyzer/model/facts.h"

#include <string_view>

namespace clang {
class FieldDecl;
class FunctionDecl;
class QualType;
} // namespace clang

namespace culens {

/// A kernel as a value, and the depth of the call in which the source names it.
struct NamedKernel {
  const clang::FunctionDecl* function = nullptr;
  std::size_t depth = 0;
  bool operator==(const NamedKernel&) const = default;
};

struct KnownField;

/// What is certain of a value before the program runs. As constructed, nothing is.
struct KnownValue {
  Figure integer;
  std::vector<NamedKernel> kernels; ///< It is one of these.
  std::vector<KnownField> fields;

  [[nodiscard]] bool isUnknown() const;
  [[nodiscard]] KnownValue field(const clang::FieldDecl* declaration) const;
  [[nodiscard]] KnownValue field(std::string_view name) const;
  KnownValue& fieldToSet(const clang::FieldDecl* declaration);

  /// What holds whichever of the two it is.
  [[nodiscard]] static KnownValue eitherOf(const KnownValue& left, const KnownValue& right);
  [[nodiscard]] static KnownValue zeroOf(clang::QualType type);
};

struct KnownField {
  const clang::FieldDecl* member = nullptr;
  KnownValue value;
};

} // namespace culens

#pragma once

// C++'s integer operations on values that are known, with the wrapping of their types.

#include "analyzer/model/facts.h"

namespace clang {
class ASTContext;
class BinaryOperator;
class QualType;
} // namespace clang

namespace culens {

[[nodiscard]] Figure convertInteger(const clang::ASTContext& context, Figure value, clang::QualType type);
/// The result of an arithmetic, comparing or compound-assigning operator; absent where C++ leaves it undefined.
[[nodiscard]] Figure applyOperator(const clang::ASTContext& context, const clang::BinaryOperator& operation,
                                   Figure left, Figure right);

} // namespace culens

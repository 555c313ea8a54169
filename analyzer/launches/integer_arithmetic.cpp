#include "analyzer/launches/integer_arithmetic.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>

namespace culens {
namespace {

constexpr unsigned widest = 64;

std::optional<llvm::APSInt> asType(const clang::ASTContext& context, Figure value, clang::QualType type) {
  if (!value || !type->isIntegralOrEnumerationType() || context.getIntWidth(type) > widest)
    return std::nullopt;
  return context.MakeIntValue(
      type->isBooleanType() ? static_cast<std::uint64_t>(*value != 0) : static_cast<std::uint64_t>(*value), type);
}

std::int64_t bitsOf(const llvm::APSInt& value) { return value.extOrTrunc(widest).getSExtValue(); }

Figure compute(clang::BinaryOperatorKind kind, const llvm::APSInt& left, const llvm::APSInt& right,
               std::int64_t shift) {
  const bool can_shift = shift >= 0 && std::cmp_less(shift, left.getBitWidth());
  switch (kind) {
  case clang::BO_Add: return bitsOf(left + right);
  case clang::BO_Sub: return bitsOf(left - right);
  case clang::BO_Mul: return bitsOf(left * right);
  case clang::BO_Div: return right.isZero() ? Figure() : bitsOf(left / right);
  case clang::BO_Rem: return right.isZero() ? Figure() : bitsOf(left % right);
  case clang::BO_Shl: return can_shift ? bitsOf(left << static_cast<unsigned>(shift)) : Figure();
  case clang::BO_Shr: return can_shift ? bitsOf(left >> static_cast<unsigned>(shift)) : Figure();
  case clang::BO_And: return bitsOf(left & right);
  case clang::BO_Or: return bitsOf(left | right);
  case clang::BO_Xor: return bitsOf(left ^ right);
  case clang::BO_LT: return left < right;
  case clang::BO_GT: return left > right;
  case clang::BO_LE: return left <= right;
  case clang::BO_GE: return left >= right;
  case clang::BO_EQ: return left == right;
  case clang::BO_NE: return left != right;
  default: return std::nullopt;
  }
}

} // namespace

Figure convertInteger(const clang::ASTContext& context, Figure value, clang::QualType type) {
  const auto converted = asType(context, value, type);
  return converted ? Figure(bitsOf(*converted)) : std::nullopt;
}

Figure applyOperator(const clang::ASTContext& context, const clang::BinaryOperator& operation, Figure left,
                     Figure right) {
  const auto* compound = llvm::dyn_cast<clang::CompoundAssignOperator>(&operation);
  const clang::QualType type =
      compound != nullptr ? compound->getComputationLHSType() : operation.getLHS()->getType();
  const auto first = asType(context, left, type);
  const auto second = asType(context, right, type);
  if (!first || !second || !right)
    return std::nullopt;
  const clang::BinaryOperatorKind kind =
      compound != nullptr ? clang::BinaryOperator::getOpForCompoundAssignment(operation.getOpcode())
                          : operation.getOpcode();
  return convertInteger(context, compute(kind, *first, *second, *right), operation.getType());
}

} // namespace culens

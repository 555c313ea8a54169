#include "analyzer/launches/flow/interpreter.h"

#include <clang/AST/ASTContext.h>

#include <cmath>

namespace culens {
namespace {

bool isReal(Value value) { return value.number != nullptr && value.number->operation == Operation::real; }

bool isFraction(Value value) { return value.number != nullptr && value.number->operation == Operation::fraction; }

constexpr IntegerType quotient_type{64, true};

/// The integer that a floating-point value is; null if it may be none.
const Term* wholeNumberOf(Value value, Terms& terms) {
  if (isFraction(value))
    return value.number->operands[1] == terms.constant(1) ? value.number->operands[0] : nullptr;
  const double real = value.number->real;
  return isReal(value) && real == std::trunc(real) && std::abs(real) <= INT32_MAX
             ? terms.constant(static_cast<Wide>(real))
             : nullptr;
}

std::optional<Operation> operationOf(clang::BinaryOperatorKind kind) {
  switch (kind) {
  case clang::BO_Add: return Operation::add;
  case clang::BO_Sub: return Operation::subtract;
  case clang::BO_Mul: return Operation::multiply;
  case clang::BO_Div: return Operation::divide;
  case clang::BO_Rem: return Operation::remainder;
  case clang::BO_Shl: return Operation::shift_left;
  case clang::BO_Shr: return Operation::shift_right;
  case clang::BO_And: return Operation::bit_and;
  case clang::BO_Or: return Operation::bit_or;
  case clang::BO_Xor: return Operation::bit_xor;
  default: return std::nullopt;
  }
}

std::optional<double> computeReal(clang::BinaryOperatorKind kind, double left, double right) {
  switch (kind) {
  case clang::BO_Add: return left + right;
  case clang::BO_Sub: return left - right;
  case clang::BO_Mul: return left * right;
  case clang::BO_Div: return right != 0 ? std::optional(left / right) : std::nullopt;
  default: return std::nullopt;
  }
}

} // namespace

Value Interpreter::convert(Value value, clang::QualType type) {
  if (value.number == nullptr)
    return {};
  if (type->isRealFloatingType()) {
    if (isFraction(value))
      return value;
    if (!isReal(value) && !value.number->isConstant())
      return {.number = terms_.fraction(value.number, terms_.constant(1))};
    const double real = isReal(value) ? value.number->real : static_cast<double>(value.number->value);
    if (type->isSpecificBuiltinType(clang::BuiltinType::Float))
      return {.number = terms_.real(static_cast<float>(real))};
    return {.number = type->isSpecificBuiltinType(clang::BuiltinType::Double) ? terms_.real(real) : nullptr};
  }
  const std::optional<IntegerType> integer = integerTypeOf(type);
  if (!integer)
    return {};
  if (const auto [above, below, unused] = value.number->operands; isFraction(value)) {
    const Term* whole = wholeNumberOf(value, terms_);
    whole = whole != nullptr ? whole : terms_.apply(Operation::divide, quotient_type, above, below);
    return {.number = type->isBooleanType() ? nullptr : terms_.convert(whole, *integer)};
  }
  if (!isReal(value))
    return {.number =
                type->isBooleanType() ? terms_.isTrue(value.number) : terms_.convert(value.number, *integer)};
  const double real = value.number->real;
  if (type->isBooleanType())
    return {.number = terms_.constant(real != 0 ? 1 : 0)};
  const bool fits = real > static_cast<double>(integer->range().low) - 1 &&
                    real < static_cast<double>(integer->range().high) + 1;
  return {.number = fits ? terms_.constant(static_cast<Wide>(std::trunc(real))) : nullptr};
}

Value Interpreter::round(Value value, bool upwards) {
  if (isReal(value))
    return {.number = terms_.real(upwards ? std::ceil(value.number->real) : std::floor(value.number->real))};
  if (!isFraction(value) || !upwards)
    return {};
  const auto [above, below, unused] = value.number->operands;
  const Term* one = terms_.constant(1);
  return below == one
             ? value
             : Value{.number =
                         terms_.fraction(terms_.apply(Operation::divide_up, quotient_type, above, below), one)};
}

/// `from` and `to` are the types that are pointed to.
Value Interpreter::reinterpret(Value pointer, clang::QualType from, clang::QualType to) {
  if (pointer.address == nullptr || from.isNull() || to.isNull())
    return {.number = pointer.number};
  const clang::Type* real = from->isVoidType() ? pointer.address->erased : from.getCanonicalType().getTypePtr();
  if (to->isVoidType())
    return {.address = memory_.keep({pointer.address->object, pointer.address->path, real})};
  if (real != nullptr &&
      (real == to.getCanonicalType().getTypePtr() || (real->isPointerType() && to->isPointerType())))
    return pointer;
  lose(pointer);
  return {};
}

Value Interpreter::compute(clang::BinaryOperatorKind kind, Value left, Value right, clang::QualType type) {
  if (left.number == nullptr || right.number == nullptr)
    return {};
  if (isFraction(left) || isFraction(right)) {
    const Term* above = wholeNumberOf(left, terms_);
    const Term* below = wholeNumberOf(right, terms_);
    const bool divides = kind == clang::BO_Div && above != nullptr && below != nullptr;
    return {.number = divides ? terms_.fraction(above, below) : nullptr};
  }
  if (isReal(left) || isReal(right)) {
    const auto real =
        isReal(left) && isReal(right) ? computeReal(kind, left.number->real, right.number->real) : std::nullopt;
    return real ? convert({.number = terms_.real(*real)}, type) : Value();
  }
  const auto compare = [&](Operation operation, Value first, Value second, bool holds) {
    const Term* result = terms_.apply(operation, bool_type, first.number, second.number);
    return Value{.number = holds ? result : terms_.isZero(result)};
  };
  switch (kind) {
  case clang::BO_LT: return compare(Operation::less, left, right, true);
  case clang::BO_GE: return compare(Operation::less, left, right, false);
  case clang::BO_GT: return compare(Operation::less, right, left, true);
  case clang::BO_LE: return compare(Operation::less, right, left, false);
  case clang::BO_EQ: return compare(Operation::equal, left, right, true);
  case clang::BO_NE: return compare(Operation::equal, left, right, false);
  default: break;
  }
  const std::optional<Operation> operation = operationOf(kind);
  const std::optional<IntegerType> integer = integerTypeOf(type);
  return {.number =
              operation && integer ? terms_.apply(*operation, *integer, left.number, right.number) : nullptr};
}

Value Interpreter::advance(Value pointer, Value distance, clang::QualType element) {
  constexpr IntegerType index_type{64, true};
  const Term* steps =
      distance.number != nullptr ? terms_.convert(distance.number, index_type) : terms_.unknown(index_type);
  if (steps == terms_.constant(0))
    return pointer;
  if (pointer.address != nullptr && !pointer.address->path.empty() &&
      pointer.address->path.back().index != nullptr) {
    Address moved = *pointer.address;
    const Term*& index = moved.path.back().index;
    index = index == terms_.constant(0) ? steps : terms_.apply(Operation::add, index_type, index, steps);
    return {.address = memory_.keep(std::move(moved))};
  }
  lose({.address = pointer.address});
  // Only the distance from the start of an allocation is of interest.
  if (pointer.number == nullptr || !pointer.number->isConstant() || !steps->isConstant() ||
      element->isIncompleteType() || !element->isConstantSizeType())
    return {};
  return {.number = terms_.constant(IntegerType().wrap(
              pointer.number->value + (steps->value * context_.getTypeSizeInChars(element).getQuantity())))};
}

} // namespace culens

#include "analyzer/launches/flow/term.h"

#include <algorithm>
#include <bit>
#include <optional>

namespace culens {
namespace {

constexpr int deepest_term = 96;

Wide dividedUp(Wide above, Wide below) { return (above / below) + (above % below > 0 ? 1 : 0); }

/// Absent where C++ leaves the result undefined.
std::optional<Wide> computeExactly(Operation operation, IntegerType type, Wide left, Wide right) {
  const bool can_shift = right >= 0 && right < type.bits;
  const auto bits = [](Wide value) { return static_cast<std::uint64_t>(value); };
  switch (operation) {
  case Operation::add: return left + right;
  case Operation::subtract: return left - right;
  case Operation::multiply: return Wide{bits(left) * bits(right)};
  case Operation::divide: return right != 0 ? std::optional(left / right) : std::nullopt;
  case Operation::divide_up: return right > 0 ? std::optional(dividedUp(left, right)) : std::nullopt;
  case Operation::remainder: return right != 0 ? std::optional(left % right) : std::nullopt;
  case Operation::shift_left: return can_shift ? std::optional<Wide>(bits(left) << bits(right)) : std::nullopt;
  case Operation::shift_right: return can_shift ? std::optional(left >> bits(right)) : std::nullopt;
  case Operation::bit_and: return left & right;
  case Operation::bit_or: return left | right;
  case Operation::bit_xor: return left ^ right;
  default: return std::nullopt;
  }
}

/// Before any wrapping. Absent if nothing simple can be said.
std::optional<Interval> estimate(Operation operation, Interval left, Interval right) {
  const auto corners = [&](const auto& combine) {
    const auto [low, high] = std::minmax({combine(left.low, right.low), combine(left.low, right.high),
                                          combine(left.high, right.low), combine(left.high, right.high)});
    return std::optional(Interval{low, high});
  };
  const Interval small{INT64_MIN, INT64_MAX};
  switch (operation) {
  case Operation::add: return Interval{left.low + right.low, left.high + right.high};
  case Operation::subtract: return Interval{left.low - right.high, left.high - right.low};
  case Operation::multiply:
    return small.holds(left) && small.holds(right) ? corners([](Wide a, Wide b) { return a * b; }) : std::nullopt;
  case Operation::divide: return right.low > 0 ? corners([](Wide a, Wide b) { return a / b; }) : std::nullopt;
  case Operation::divide_up: return right.low > 0 ? corners(dividedUp) : std::nullopt;
  case Operation::remainder:
    return right.low > 0 ? std::optional(Interval{left.low < 0 ? 1 - right.high : 0, right.high - 1})
                         : std::nullopt;
  case Operation::bit_and: return right.low >= 0 ? std::optional(Interval{0, right.high}) : std::nullopt;
  default: return std::nullopt;
  }
}

} // namespace

Interval Interval::within(const Interval& other) const {
  return {std::max(low, other.low), std::min(high, other.high)};
}

Interval Interval::joined(const Interval& other) const {
  return {std::min(low, other.low), std::max(high, other.high)};
}

Interval IntegerType::range() const {
  const Wide count = Wide{1} << bits;
  return is_signed ? Interval{-count / 2, (count / 2) - 1} : Interval{0, count - 1};
}

Wide IntegerType::wrap(Wide value) const {
  const Wide count = Wide{1} << bits;
  const Wide low = range().low;
  return ((value - low) & (count - 1)) + low;
}

Interval applyToRanges(Operation operation, IntegerType type, Interval left, Interval right) {
  if (operation == Operation::less)
    return {left.high < right.low ? 1 : 0, left.low < right.high ? 1 : 0};
  if (operation == Operation::equal) {
    const bool may_be_equal = !left.within(right).isEmpty();
    return {may_be_equal && left.isSingle() && right.isSingle() ? 1 : 0, may_be_equal ? 1 : 0};
  }
  if (left.isSingle() && right.isSingle())
    if (const auto exact = computeExactly(operation, type, left.low, right.low))
      return {type.wrap(*exact), type.wrap(*exact)};
  const auto rough = estimate(operation, left, right);
  return rough && type.range().holds(*rough) ? *rough : type.range();
}

const Term* Terms::constant(Wide value) {
  const Term*& term = constants_[value];
  if (term == nullptr)
    term = &terms_.emplace_back(
        Term{.operation = Operation::constant,
             .value = value,
             .names_function = value >= first_function && value - first_function < INT32_MAX});
  return term;
}

const Term* Terms::real(double value) {
  const Term*& term = reals_[std::bit_cast<std::uint64_t>(value)];
  if (term == nullptr)
    term = &terms_.emplace_back(Term{.operation = Operation::real, .real = value});
  return term;
}

const Term* Terms::unknown(IntegerType type, const clang::Expr* source, Origin origin,
                           std::array<const Term*, 3> inputs) {
  return &terms_.emplace_back(Term{.operation = Operation::unknown,
                                   .type = type,
                                   .operands = inputs,
                                   .origin = origin,
                                   .source = source,
                                   .has_verdict = inputs[0] != nullptr});
}

const Term* Terms::convert(const Term* term, IntegerType type) {
  if (term->isConstant())
    return constant(type.wrap(term->value));
  return term->operation != Operation::select && type.range().holds(term->type.range())
             ? term
             : make(Operation::convert, type, {term});
}

const Term* Terms::apply(Operation operation, IntegerType type, const Term* left, const Term* right) {
  if (left->isConstant() && right->isConstant())
    if (const Interval result =
            applyToRanges(operation, type, {left->value, left->value}, {right->value, right->value});
        result.isSingle())
      return constant(result.low);
  return make(operation, type, {left, right});
}

const Term* Terms::select(const Term* condition, const Term* if_true, const Term* if_false) {
  if (condition->isConstant() || if_true == if_false)
    return condition->value != 0 ? if_true : if_false;
  // A constant has no type, so a choice is given one that is wide enough for any.
  constexpr IntegerType widest{65, true};
  return make(Operation::select, widest, {condition, if_true, if_false});
}

const Term* Terms::make(Operation operation, IntegerType type, std::array<const Term*, 3> operands) {
  Term made{.operation = operation, .type = type, .operands = operands};
  for (const Term* operand : operands)
    if (operand != nullptr) {
      made.depth = std::max(made.depth, operand->depth + 1);
      made.has_verdict = made.has_verdict || operand->has_verdict;
      made.names_function = made.names_function || (operand->names_function && type.bits > 1);
    }
  if (made.depth > deepest_term)
    return unknown(type);
  const Term*& term = formulas_[{operation, type.bits, type.is_signed, operands}];
  if (term == nullptr)
    term = &terms_.emplace_back(made);
  return term;
}

} // namespace culens

#include "analyzer/launches/flow/solver.h"

#include <clang/AST/Expr.h>
#include <llvm/ADT/SmallPtrSet.h>

namespace culens {

bool isErrorCheck(const Decision& decision) {
  bool only_errors = decision.asserted;
  forEachTerm(decision.condition, [&](const Term& term) {
    const bool is_pointer = term.source != nullptr && term.source->getType()->isPointerType();
    only_errors =
        only_errors && (term.operation != Operation::unknown || term.origin == Origin::status || is_pointer);
    return only_errors;
  });
  return only_errors;
}

Decision& Decisions::add(const Decision* earlier, const Term* condition, bool holds, TermBounds bounds) {
  Decision& decision = decisions_.emplace_back(
      Decision{earlier, earlier != nullptr ? earlier->count + 1 : 1, condition, holds, std::move(bounds),
               earlier != nullptr ? earlier->known : maps_.getEmptyMap()});
  // A later bound lies within the earlier ones.
  for (const auto& [term, range] : decision.bounds)
    decision.known = maps_.add(decision.known, term, &range);
  return decision;
}

const Interval* Solver::boundOf(const Term* term) const {
  if (const auto own = bounds_.find(term); own != bounds_.end())
    return &own->second;
  const Interval* const* known = path_ != nullptr ? path_->known.lookup(term) : nullptr;
  return known != nullptr ? *known : nullptr;
}

Interval Solver::rangeOf(const Term* term) {
  if (term->isConstant())
    return {term->value, term->value};
  if (const auto known = ranges_.find(term); known != ranges_.end())
    return known->second;
  Interval range = compute(*term);
  if (const Interval* bound = boundOf(term)) {
    const Interval both = range.within(*bound);
    contradicted_ = contradicted_ || both.isEmpty();
    range = both.isEmpty() ? range : both;
  }
  return ranges_[term] = range;
}

std::optional<Wide> Solver::valueOf(const Term* term) {
  if (term == nullptr)
    return std::nullopt;
  const Interval range = rangeOf(term);
  return range.isSingle() ? std::optional(range.low) : std::nullopt;
}

const Term* Solver::decide(const Term* term) {
  while (term != nullptr && term->operation == Operation::select && valueOf(term->operands[0]))
    term = term->operands[valueOf(term->operands[0]) != 0 ? 1 : 2];
  return term;
}

Interval Solver::compute(const Term& term) {
  const auto [first, second, third] = term.operands;
  switch (term.operation) {
  case Operation::constant:
  case Operation::real:
  case Operation::fraction:
  case Operation::unknown: return term.type.range();
  case Operation::convert: {
    const Interval range = rangeOf(first);
    if (range.isSingle())
      return {term.type.wrap(range.low), term.type.wrap(range.low)};
    return term.type.range().holds(range) ? range : term.type.range();
  }
  case Operation::select: {
    const auto condition = valueOf(first);
    return condition ? rangeOf(*condition != 0 ? second : third) : rangeOf(second).joined(rangeOf(third));
  }
  default: return applyToRanges(term.operation, term.type, rangeOf(first), rangeOf(second));
  }
}

bool Solver::assume(const Term* condition, bool holds) {
  return narrow(condition, {holds ? 1 : 0, holds ? 1 : 0}) && !contradicted_;
}

bool Solver::isConsistent() {
  for (const Decision* decision = path_; decision != nullptr; decision = decision->earlier)
    std::ignore = rangeOf(decision->condition);
  return !contradicted_;
}

bool Solver::canBeIn(const Term* term, Interval wanted, int& effort) {
  if (rangeOf(term).within(wanted).isEmpty())
    return false;
  if (term->operation != Operation::select || --effort < 0)
    return true;
  const auto condition = valueOf(term->operands[0]);
  return (condition != 0 && canBeIn(term->operands[1], wanted, effort)) ||
         (condition != 1 && canBeIn(term->operands[2], wanted, effort));
}

bool Solver::narrow(const Term* term, Interval wanted) {
  const Interval before = rangeOf(term);
  wanted = wanted.within(before);
  if (wanted.isEmpty() || wanted.holds(before))
    return !wanted.isEmpty();
  assumed_.emplace_back(term, bounds_[term] = wanted);
  // Only a deeper term can hold this one.
  for (auto known = ranges_.begin(); known != ranges_.end(); ++known)
    if (known->first == term || known->first->depth > term->depth)
      ranges_.erase(known);

  const auto [first, second, third] = term->operands;
  if (term->operation == Operation::less || term->operation == Operation::equal)
    return narrowComparison(*term, wanted.low != 0);
  if (term->operation == Operation::convert) {
    // Between types of one width, the values that both can hold stand for themselves.
    const bool keeps_value = term->type.range().holds(rangeOf(first)) ||
                             (term->type.bits >= first->type.bits && first->type.range().holds(wanted));
    return !keeps_value || narrow(first, wanted);
  }
  if (term->operation != Operation::select)
    return true;
  int effort = 200;
  const auto condition = valueOf(first);
  const bool by_second = condition != 0 && canBeIn(second, wanted, effort);
  const bool by_third = condition != 1 && canBeIn(third, wanted, effort);
  if (by_second == by_third)
    return by_second;
  return assume(first, by_second) && narrow(by_second ? second : third, wanted);
}

bool Solver::narrowComparison(const Term& comparison, bool holds) {
  const Term* left = comparison.operands[0];
  const Term* right = comparison.operands[1];
  const Interval a = rangeOf(left);
  const Interval b = rangeOf(right);
  if (comparison.operation == Operation::less)
    return holds ? narrow(left, {a.low, b.high - 1}) && narrow(right, {a.low + 1, b.high})
                 : narrow(left, {b.low, a.high}) && narrow(right, {b.low, a.high});
  if (holds)
    return narrow(left, b) && narrow(right, a);
  const auto without = [](Interval range, Interval point) {
    if (!point.isSingle())
      return range;
    return Interval{range.low + (range.low == point.low ? 1 : 0), range.high - (range.high == point.low ? 1 : 0)};
  };
  return narrow(left, without(a, b)) && narrow(right, without(b, a));
}

void forEachTerm(const Term* term, llvm::function_ref<bool(const Term&)> visit) {
  llvm::SmallPtrSet<const Term*, 16> seen;
  for (llvm::SmallVector<const Term*> pending{term}; !pending.empty();)
    if (const Term* next = pending.pop_back_val(); next != nullptr && seen.insert(next).second && visit(*next))
      pending.append(next->operands.rbegin(), next->operands.rend());
}

} // namespace culens

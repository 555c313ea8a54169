#include "analyzer/launches/grid_formula.h"

#include "analyzer/support/text.h"

#include <fmt/core.h>

namespace culens {
namespace {

/// Terms share their parts, so the text of a short one can still be very long.
constexpr std::size_t most_formula_parts = 64;
constexpr std::size_t longest_formula = 300;
/// A conversion to a type this wide keeps every size that a grid can have.
constexpr unsigned size_bits = 32;

/// How tightly an operator binds, as in C.
enum class Binding : std::uint8_t { loose, sum, product, whole };

struct Written {
  std::string text;
  Binding binding = Binding::whole;

  /// Parentheses are only left out where every reader knows the precedence.
  [[nodiscard]] std::string within(Binding least) const { return binding < least ? "(" + text + ")" : text; }
};

std::pair<std::string_view, Binding> operatorOf(Operation operation) {
  switch (operation) {
  case Operation::add: return {"+", Binding::sum};
  case Operation::subtract: return {"-", Binding::sum};
  case Operation::multiply: return {"*", Binding::product};
  case Operation::divide: return {"/", Binding::product};
  case Operation::remainder: return {"%", Binding::product};
  case Operation::shift_left: return {"<<", Binding::loose};
  case Operation::shift_right: return {">>", Binding::loose};
  case Operation::bit_and: return {"&", Binding::loose};
  case Operation::bit_or: return {"|", Binding::loose};
  case Operation::bit_xor: return {"^", Binding::loose};
  case Operation::less: return {"<", Binding::loose};
  case Operation::equal: return {"==", Binding::loose};
  default: return {};
  }
}

class FormulaWriter {
public:
  FormulaWriter(const std::vector<NamedTerm>& arguments, Solver& solver) : solver_(solver) {
    for (const auto& [name, term] : arguments)
      names_.try_emplace(bare(term), name);
  }

  OptionalText write(const Term* whole) {
    parts_left_ = most_formula_parts;
    const std::optional<Written> written = part(whole);
    return written && written->text.size() <= longest_formula ? OptionalText(written->text) : std::nullopt;
  }

private:
  const Term* bare(const Term* term) {
    for (term = solver_.decide(term); term->operation == Operation::convert && term->type.bits >= size_bits;)
      term = solver_.decide(term->operands[0]);
    return term;
  }

  bool same(const Term* one, const Term* other) {
    return bare(one) == bare(other) || (solver_.valueOf(one) && solver_.valueOf(one) == solver_.valueOf(other));
  }

  /// The `a` of `a + b - 1`, however that was folded; null if the sum has another form.
  const Term* roundedUp(const Term* sum, const Term* divisor) {
    sum = bare(sum);
    const auto [left, right, unused] = sum->operands;
    if (sum->operation == Operation::subtract && solver_.valueOf(right) == 1 &&
        bare(left)->operation == Operation::add && same(bare(left)->operands[1], divisor))
      return bare(left)->operands[0];
    const std::optional<Wide> step = solver_.valueOf(divisor);
    return sum->operation == Operation::add && step && solver_.valueOf(right) == *step - 1 ? left : nullptr;
  }

  std::optional<Written> part(const Term* term) {
    if (parts_left_ == 0)
      return std::nullopt;
    --parts_left_;
    // A larger constant is likely to be a negative one that has wrapped around, as formulas do not.
    if (const std::optional<Wide> value = solver_.valueOf(term))
      return *value >= INT32_MIN && *value <= INT32_MAX
                 ? std::optional(Written{std::to_string(static_cast<int>(*value))})
                 : std::nullopt;
    term = bare(term);
    if (const auto named = names_.find(term); named != names_.end())
      return Written{named->second};
    const auto [first, second, third] = term->operands;
    if (term->operation == Operation::select)
      return choice(bare(first), second, third);
    if (term->operation == Operation::divide_up)
      return call("ceil_div", first, second);
    if (const Term* size = term->operation == Operation::divide ? roundedUp(first, second) : nullptr)
      if (const std::optional<Written> rounded = call("ceil_div", size, second))
        return rounded;
    const auto [symbol, binding] = operatorOf(term->operation);
    const std::optional<Written> left = symbol.empty() ? std::nullopt : part(first);
    const std::optional<Written> right = left ? part(second) : std::nullopt;
    if (!left || !right)
      return std::nullopt;
    return Written{fmt::format("{} {} {}", left->within(std::max(binding, Binding::sum)), symbol,
                               right->within(binding == Binding::product ? Binding::whole : Binding::product)),
                   binding};
  }

  std::optional<Written> call(std::string_view function, const Term* first, const Term* second) {
    const std::optional<Written> left = part(first);
    const std::optional<Written> right = part(second);
    if (!left || !right)
      return std::nullopt;
    return Written{fmt::format("{}({}, {})", function, left->text, right->text)};
  }

  std::optional<Written> choice(const Term* test, const Term* if_true, const Term* if_false) {
    if (const auto [smaller, larger, unused] = test->operands; test->operation == Operation::less) {
      if (same(smaller, if_true) && same(larger, if_false))
        return call("min", if_true, if_false);
      if (same(larger, if_true) && same(smaller, if_false))
        return call("max", if_true, if_false);
    }
    const std::optional<Written> condition = part(test);
    const std::optional<Written> first = part(if_true);
    const std::optional<Written> second = part(if_false);
    if (!condition || !first || !second)
      return std::nullopt;
    return Written{fmt::format("({} ? {} : {})", condition->text, first->text, second->text)};
  }

  Solver& solver_;
  std::map<const Term*, std::string> names_;
  std::size_t parts_left_ = 0;
};

} // namespace

OptionalText gridFormulaOf(const TermExtent& grid, const std::vector<NamedTerm>& arguments, Solver& solver) {
  if (std::ranges::all_of(grid, [&](const Term* axis) { return solver.valueOf(axis).has_value(); }))
    return std::nullopt;
  FormulaWriter writer(arguments, solver);
  std::vector<std::string> axes;
  for (const Term* axis : grid)
    axes.push_back(writer.write(axis).value_or("?"));
  return std::ranges::count(axes, "?") < std::ssize(axes) ? OptionalText(join(axes, "; ")) : std::nullopt;
}

} // namespace culens

#include "analyzer/support/expression.h"

#include "analyzer/support/error.h"
#include "analyzer/support/text.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <array>
#include <utility>

namespace culens {
namespace {

/// It bounds the depth of the parser's recursion.
constexpr std::size_t max_expression_bytes = 1000;

struct BinaryOperator {
  std::string_view spelling;
  int precedence = 0;
};

/// An operator comes before those that it starts with.
constexpr auto binary_operators = std::to_array<BinaryOperator>({{"||", 1},
                                                                 {"&&", 2},
                                                                 {"==", 6},
                                                                 {"!=", 6},
                                                                 {"<=", 7},
                                                                 {">=", 7},
                                                                 {"<<", 8},
                                                                 {">>", 8},
                                                                 {"|", 3},
                                                                 {"^", 4},
                                                                 {"&", 5},
                                                                 {"<", 7},
                                                                 {">", 7},
                                                                 {"+", 9},
                                                                 {"-", 9},
                                                                 {"*", 10},
                                                                 {"/", 10},
                                                                 {"%", 10}});

bool isWordCharacter(char character) { return llvm::isAlnum(character) || character == '_'; }
bool isNameCharacter(char character) {
  return isWordCharacter(character) || contains(".[]", std::string_view(&character, 1));
}

/// Computes while it parses.
class Evaluator {
public:
  /// Without `computes`, only the syntax is checked.
  Evaluator(std::string_view text, const Expression::Lookup& value_of, bool computes)
      : text_(text), rest_(text), value_of_(value_of), computes_(computes) {}

  std::int64_t run() {
    const std::int64_t value = choice();
    if (!trim(rest_).empty())
      fail("an operator");
    return value;
  }

private:
  [[noreturn]] void fail(std::string_view wanted) const {
    throw Error("'{}' needs {} {}", text_, wanted,
                trim(rest_).empty() ? "at its end" : fmt::format("before '{}'", trim(rest_)));
  }

  bool take(std::string_view symbol) {
    rest_ = trim(rest_);
    return consumePrefix(rest_, symbol);
  }

  void expect(std::string_view symbol) {
    if (!take(symbol))
      fail(fmt::format("'{}'", symbol));
  }

  std::int64_t choice() {
    const std::int64_t condition = binary(1);
    if (!take("?"))
      return condition;
    const bool computed = computes_;
    computes_ = computed && condition != 0;
    const std::int64_t if_true = choice();
    expect(":");
    computes_ = computed && condition == 0;
    const std::int64_t if_false = choice();
    computes_ = computed;
    return condition != 0 ? if_true : if_false;
  }

  std::int64_t binary(int least_precedence) {
    for (std::int64_t left = operand();;) {
      rest_ = trim(rest_);
      const auto* found = std::ranges::find_if(
          binary_operators, [&](const BinaryOperator& known) { return rest_.starts_with(known.spelling); });
      if (found == binary_operators.end() || found->precedence < least_precedence)
        return left;
      rest_.remove_prefix(found->spelling.size());
      const bool is_decided = found->spelling == (left != 0 ? "||" : "&&");
      const bool computed = std::exchange(computes_, computes_ && !is_decided);
      const std::int64_t right = binary(found->precedence + 1);
      computes_ = computed;
      left = apply(found->spelling, left, right);
    }
  }

  std::int64_t operand() {
    if (take("-"))
      return apply("-", 0, operand());
    if (take("!"))
      return apply("==", 0, operand());
    if (take("(")) {
      const std::int64_t value = choice();
      expect(")");
      return value;
    }
    const std::string word(llvm::StringRef(rest_).take_while(isNameCharacter));
    const auto literal = literalValue(word);
    if (!literal && !isName(word))
      fail("a name or a whole number");
    rest_.remove_prefix(word.size());
    if (literal)
      return *literal;
    return take("(") ? call(word) : value_of_(word);
  }

  std::int64_t call(const std::string& function) {
    if (function != "min" && function != "max" && function != "ceil_div")
      throw Error("'{}' calls {}, but the functions are min, max and ceil_div", text_, function);
    const std::int64_t left = choice();
    expect(",");
    const std::int64_t right = choice();
    expect(")");
    if (function == "ceil_div")
      return apply("/", apply("+", left, apply("-", right, 1)), right);
    return function == "min" ? std::min(left, right) : std::max(left, right);
  }

  [[nodiscard]] std::int64_t apply(std::string_view name, std::int64_t left, std::int64_t right) const {
    if (!computes_)
      return 0;
    if ((name == "/" || name == "%") && right == 0)
      throw Error("'{}' divides by zero", text_);
    const bool is_shift = name == "<<" || name == ">>";
    const __int128 value =
        is_shift && (right < 0 || right > 62) ? __int128{INT64_MAX} + 1 : exactResult(name, left, right);
    if (value > INT64_MAX || value < INT64_MIN)
      throw Error("'{}' does not fit in 64 bits", text_);
    return static_cast<std::int64_t>(value);
  }

  static __int128 exactResult(std::string_view name, __int128 left, __int128 right) {
    if (name.size() == 1)
      switch (name.front()) {
      case '+': return left + right;
      case '-': return left - right;
      case '*': return left * right;
      case '/': return left / right;
      case '%': return left % right;
      case '&': return left & right;
      case '|': return left | right;
      case '^': return left ^ right;
      default: return name == "<" ? left < right : left > right;
      }
    if (name == "<<" || name == ">>")
      return name == "<<" ? left << right : left >> right;
    if (name == "&&" || name == "||")
      return name == "&&" ? left != 0 && right != 0 : left != 0 || right != 0;
    if (name == "==" || name == "!=")
      return (left == right) == (name == "==");
    return name == "<=" ? left <= right : left >= right;
  }

  std::string_view text_;
  std::string_view rest_;
  const Expression::Lookup& value_of_;
  bool computes_;
};

} // namespace

Expression::Expression(std::string text) : text_(std::move(text)) {
  if (text_.size() > max_expression_bytes)
    throw Error("an expression may have {} characters at most", max_expression_bytes);
  const Lookup note = [&](const std::string& name) {
    names_.insert(name);
    return 0;
  };
  Evaluator(text_, note, false).run();
}

std::int64_t Expression::evaluate(const Lookup& value_of) const { return Evaluator(text_, value_of, true).run(); }

std::optional<std::int64_t> literalValue(std::string_view text) {
  if (text == "true" || text == "false")
    return text == "true" ? 1 : 0;
  std::int64_t value = 0;
  return llvm::StringRef(text).rtrim("uUlL").getAsInteger(0, value) ? std::nullopt : std::optional(value);
}

bool isIdentifier(std::string_view text) {
  return !text.empty() && !llvm::isDigit(text.front()) && std::ranges::all_of(text, isWordCharacter);
}

bool isName(std::string_view text) {
  return isIdentifier(text.substr(0, 1)) && std::ranges::all_of(text, isNameCharacter);
}

} // namespace culens

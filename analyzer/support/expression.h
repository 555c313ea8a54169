#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>

namespace culens {

/// An integer expression as in C, such as `BM * BN / (TM * TN) <= 1024`. It may also call `min`, `max` and
/// `ceil_div`. A name can be that of a member or an element, as in `params.shape[0]`.
class Expression {
public:
  using Lookup = std::function<std::int64_t(const std::string& name)>;

  /// Throws if the text is no such expression.
  explicit Expression(std::string text);

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] const std::set<std::string>& names() const { return names_; }
  /// Throws on a division by zero or an overflow.
  [[nodiscard]] std::int64_t evaluate(const Lookup& value_of) const;

private:
  std::string text_;
  std::set<std::string> names_;
};

/// The value of an integer or Boolean literal of C++, such as `-8`, `0x80`, `128u` or `true`.
[[nodiscard]] std::optional<std::int64_t> literalValue(std::string_view text);

[[nodiscard]] bool isIdentifier(std::string_view text);
/// Whether an expression can use it.
[[nodiscard]] bool isName(std::string_view text);

} // namespace culens

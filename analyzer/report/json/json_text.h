#pragma once

// Writes JSON straight into text. For a comparison of 50,000 results, a tree of values takes several times as
// long.

#include "analyzer/model/facts.h"

#include <fmt/format.h>

namespace culens {

/// `lines` gives each member or element a line, for `grep` and for review.
enum class Layout : std::uint8_t { compact, lines };

[[nodiscard]] std::string jsonString(std::string_view text);

template <class List, class Writer>
[[nodiscard]] std::string jsonList(const List& list, const Writer& write, Layout layout = Layout::compact) {
  std::string text = "[";
  for (const auto& element : list)
    text.append(text.size() > 1 ? "," : "").append(layout == Layout::lines ? "\n  " : "").append(write(element));
  text.append(layout == Layout::lines && text.size() > 1 ? "\n]" : "]");
  return text;
}

template <class T>
[[nodiscard]] std::string jsonText(const T& value) {
  if constexpr (std::is_convertible_v<T, std::string_view>)
    return jsonString(value);
  else if constexpr (NamedEnum<T>)
    return jsonString(nameOf(value));
  else if constexpr (std::is_arithmetic_v<T>)
    return fmt::to_string(value);
  else if constexpr (requires { value.has_value(); })
    return value ? jsonText(*value) : "null";
  else
    return jsonList(value, [](const auto& element) { return jsonText(element); });
}

/// Keys are written as they are.
class JsonObject {
public:
  explicit JsonObject(Layout layout = Layout::compact) : layout_(layout) {}

  template <class T>
  JsonObject& add(std::string_view key, const T& value) {
    return addJson(key, jsonText(value));
  }
  JsonObject& addJson(std::string_view key, std::string_view json);
  [[nodiscard]] std::string take();

private:
  Layout layout_;
  std::string text_ = "{";
};

} // namespace culens

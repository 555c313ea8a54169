#pragma once

// The one way to write JSON: values of nlohmann/json, made from the model's records member by member. Slow to
// compile: include it in source files only.

#include "analyzer/model/fields.h"
#include "analyzer/support/error.h"

#include <nlohmann/json.hpp>

#include <utility>

#include <cmath>

namespace culens {

using Json = nlohmann::ordered_json;

inline constexpr int report_format_version = 1;

template <class T>
[[nodiscard]] Json toJson(const T& value) {
  if constexpr (Record<T>) {
    Json object = Json::object();
    forEachField(value, [&](const char* name, const auto& member) { object[name] = toJson(member); });
    return object;
  } else if constexpr (is_optional<T>) {
    return value ? toJson(*value) : Json();
  } else if constexpr (is_vector<T>) {
    Json array = Json::array();
    for (const auto& element : value)
      array.push_back(toJson(element));
    return array;
  } else if constexpr (std::is_pointer_v<T> && !std::is_convertible_v<T, const char*>) {
    return toJson(*value);
  } else if constexpr (NamedEnum<T>) {
    return nameOf(value);
  } else if constexpr (std::is_floating_point_v<T>) {
    // A whole number is `1` and not `1.0`, as `diff` and `check` have always written it.
    constexpr double largest_exact = 1e15;
    return std::abs(value) < largest_exact && value == std::trunc(value) ? Json(static_cast<std::int64_t>(value))
                                                                         : Json(value);
  } else {
    return value;
  }
}

/// Collects an object's members. It does not search for a key that is there already, as `Json` itself would.
class JsonObject {
public:
  /// Growing the list would copy every member, so there is room for the widest object from the start.
  JsonObject() { members().reserve(usual_members); }

  JsonObject& add(std::string_view key, Json&& value) {
    members().emplace_back(key, std::move(value));
    return *this;
  }
  template <class T>
  JsonObject& add(std::string_view key, const T& value) {
    return add(key, toJson(value));
  }
  [[nodiscard]] Json take() { return std::move(json_); }

private:
  static constexpr std::size_t usual_members = 24;

  Json::object_t& members() { return json_.get_ref<Json::object_t&>(); }

  Json json_ = Json::object();
};

template <class List, class Converter>
[[nodiscard]] Json jsonList(const List& list, const Converter& convert) {
  Json array = Json::array();
  for (const auto& element : list)
    array.push_back(convert(element));
  return array;
}

/// A kernel as the reports print it.
[[nodiscard]] Json kernelJson(const KernelResult& result);
/// Bytes that are no UTF-8, as in a Latin-1 source line, become U+FFFD. An `indent` of -1 gives one line.
[[nodiscard]] std::string dumpJson(const Json& json, int indent = -1);

/// A list with each element on a line, so that `grep` finds whole records and a large run is never held as a tree.
template <class List, class Converter>
void appendLines(std::string& text, const List& list, const Converter& convert) {
  const char* separator = "[\n  ";
  for (const auto& element : list)
    text.append(std::exchange(separator, ",\n  ")).append(dumpJson(convert(element)));
  text += *separator == '[' ? "[]" : "\n]";
}

/// An object with each member on a line of its own. Keys are written as they are.
class JsonDocument {
public:
  JsonDocument& add(std::string_view key, const Json& value) {
    start(key).append(dumpJson(value));
    return *this;
  }
  template <class List, class Converter>
  JsonDocument& addLines(std::string_view key, const List& list, const Converter& convert) {
    appendLines(start(key), list, convert);
    return *this;
  }
  [[nodiscard]] std::string take() { return std::move(text_.append("\n}\n")); }

private:
  std::string& start(std::string_view key) {
    return text_.append(text_.empty() ? "{\n\"" : ",\n\"").append(key).append("\": ");
  }

  std::string text_;
};

} // namespace culens

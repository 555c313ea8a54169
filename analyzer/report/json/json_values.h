#pragma once

// The model's records as JSON, member by member. Slow to compile: include it in source files only.

#include "analyzer/model/fields.h"
#include "analyzer/support/error.h"

#include <nlohmann/json.hpp>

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
  } else if constexpr (std::is_pointer_v<T>) {
    return toJson(*value);
  } else if constexpr (NamedEnum<T>) {
    return nameOf(value);
  } else {
    return value;
  }
}

/// A kernel as the reports print it.
[[nodiscard]] Json kernelJson(const KernelResult& result);
/// Bytes that are no UTF-8, as in a Latin-1 source line, become U+FFFD. An `indent` of -1 gives one line.
[[nodiscard]] std::string dumpJson(const Json& json, int indent = -1);

} // namespace culens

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

template <class T>
void readJson(const Json& json, T& value);

/// Leaves `value` as it is if the key is not there, so that reports without a later field still open.
template <class T>
void readMember(const Json& object, const char* key, T& value) {
  if (const auto member = object.find(key); member != object.end())
    readJson(*member, value);
}

template <class T>
void readJson(const Json& json, T& value) {
  if constexpr (Record<T>) {
    forEachField(value, [&](const char* name, auto& member) { readMember(json, name, member); });
  } else if constexpr (is_optional<T>) {
    if (!json.is_null())
      readJson(json, value.emplace());
  } else if constexpr (is_vector<T>) {
    for (const Json& element : json.get_ref<const Json::array_t&>())
      readJson(element, value.emplace_back());
  } else if constexpr (NamedEnum<T>) {
    const auto known = enumNamed<T>(json.get_ref<const std::string&>());
    if (!known)
      throw Error("it holds the unknown value {}", json.dump());
    value = *known;
  } else {
    value = json.get<T>();
  }
}

/// A kernel as the reports print it.
[[nodiscard]] Json kernelJson(const KernelResult& result);
/// Bytes that are no UTF-8, as in a Latin-1 source line, become U+FFFD. An `indent` of -1 gives one line.
[[nodiscard]] std::string dumpJson(const Json& json, int indent = -1);

} // namespace culens

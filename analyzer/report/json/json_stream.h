#pragma once

// Reads JSON straight into records. A tree of values in between takes several times the time and the memory.

#include "analyzer/model/fields.h"

#include <variant>

namespace culens {

using JsonScalar = std::variant<std::nullptr_t, bool, std::int64_t, double, std::string_view>;

/// Where a value goes. What a slot cannot take is an error; an empty slot drops all that it is given.
struct JsonSlot {
  struct Type {
    bool (*set)(void*, const JsonScalar&) = nullptr;
    JsonSlot (*unwrap)(void*) = nullptr; ///< An optional's value, once it is known to have one.
    JsonSlot (*member)(void*, std::string_view) = nullptr;
    JsonSlot (*element)(void*) = nullptr;
  };

  void* value = nullptr;
  const Type* type = nullptr;

  explicit operator bool() const { return value != nullptr; }
};

/// Unknown keys are dropped, and a member whose key is missing stays as it is, so that the reports of other
/// versions open. Throws an Error that says what is wrong.
void readJsonInto(std::string text, JsonSlot slot);

template <class T>
[[nodiscard]] JsonSlot slotOf(T& value);

template <Record T>
[[nodiscard]] JsonSlot memberOf(T& record, std::string_view key) {
  JsonSlot slot;
  forEachField(record, [&](std::string_view name, auto& member) {
    if (!slot && key == name)
      slot = slotOf(member);
  });
  return slot;
}

template <class T>
bool setScalar(T& value, const JsonScalar& scalar) {
  using Given = std::conditional_t<std::is_same_v<T, bool> || std::is_floating_point_v<T>, T,
                                   std::conditional_t<std::is_integral_v<T>, std::int64_t, std::string_view>>;
  const Given* given = std::get_if<Given>(&scalar);
  if constexpr (NamedEnum<T>) {
    const auto known = given != nullptr ? enumNamed<T>(*given) : std::nullopt;
    value = known.value_or(T{});
    return known.has_value();
  } else {
    if constexpr (std::is_floating_point_v<T>)
      if (const auto* whole = std::get_if<std::int64_t>(&scalar))
        return setScalar(value, static_cast<double>(*whole));
    if (given != nullptr)
      value = static_cast<T>(*given);
    return given != nullptr && value == *given;
  }
}

/// A type that is no record can have a `member(key)` of its own.
template <class T>
JsonSlot slotOf(T& value) {
  static constexpr JsonSlot::Type type = []() -> JsonSlot::Type {
    if constexpr (is_optional<T>)
      return {.unwrap = [](void* to) { return slotOf(static_cast<T*>(to)->emplace()); }};
    else if constexpr (std::is_same_v<T, KeyedFigures>)
      return {.member = [](void* to, std::string_view key) {
        return slotOf((*static_cast<T*>(to))[std::string(key)]);
      }};
    else if constexpr (Record<T>)
      return {.member = [](void* to, std::string_view key) { return memberOf(*static_cast<T*>(to), key); }};
    else if constexpr (requires(T& of) { of.member(""); })
      return {.member = [](void* to, std::string_view key) { return static_cast<T*>(to)->member(key); }};
    else if constexpr (requires(T& of) { of.emplace_back(); })
      return {.element = [](void* to) { return slotOf(static_cast<T*>(to)->emplace_back()); }};
    else
      return {.set = [](void* to, const JsonScalar& scalar) { return setScalar(*static_cast<T*>(to), scalar); }};
  }();
  return {&value, &type};
}

} // namespace culens

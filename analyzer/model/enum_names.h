#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

namespace culens {

/// An enum with a `namesOf` overload: the words, in order, that stand for it in the store and in reports.
template <class E>
concept NamedEnum = requires(E value) { namesOf(value); };

template <NamedEnum E>
[[nodiscard]] constexpr std::string_view nameOf(E value) {
  return namesOf(value)[static_cast<std::size_t>(value)];
}

template <NamedEnum E>
[[nodiscard]] constexpr std::optional<E> enumNamed(std::string_view name) {
  const auto names = namesOf(E{});
  for (std::size_t index = 0; index < names.size(); ++index)
    if (name == names[index])
      return static_cast<E>(index);
  return std::nullopt;
}

} // namespace culens

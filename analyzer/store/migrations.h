#pragma once

#include <span>
#include <string_view>

namespace culens {

/// The numbered scripts of schema/, in order. A database's version is how many of them it has had.
[[nodiscard]] std::span<const std::string_view> migrations();

} // namespace culens

#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace culens {

enum class Edit : std::uint8_t { same, removed, added };
constexpr auto namesOf(Edit /*tag*/) { return std::array{"same", "removed", "added"}; }

/// Edits that turn `base` into `head`. They are the fewest if there are at most `effort`; past that they are
/// settled piece by piece, which keeps the time linear.
[[nodiscard]] std::vector<Edit> diffSequences(std::span<const std::string_view> base,
                                              std::span<const std::string_view> head, int effort = 1024);

} // namespace culens

#pragma once

#include "analyzer/compare/code_diff.h"

#include <span>

namespace culens {

/// Edits that turn `base` into `head`. They are the fewest if there are at most `effort`; past that they are
/// settled piece by piece, which keeps the time linear.
[[nodiscard]] std::vector<Edit> diffSequences(std::span<const std::string_view> base,
                                              std::span<const std::string_view> head, int effort = 1024);

} // namespace culens

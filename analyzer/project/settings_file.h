#pragma once

#include "analyzer/model/settings.h"

#include <string_view>

namespace culens {

struct Policy;

/// Reads the text of a culens.toml. A mistake, an unknown key too, is an error that names `file` and the line.
[[nodiscard]] Settings parseSettings(std::string_view text, const std::string& file);
/// The part of it that only comparisons need.
[[nodiscard]] Policy parsePolicy(std::string_view text, const std::string& file);
/// Whether two such texts have the same `[[launch]]` tables.
[[nodiscard]] bool haveSameLaunches(std::string_view text, std::string_view other);

} // namespace culens

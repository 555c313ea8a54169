#pragma once

#include "analyzer/compare/policy.h"
#include "analyzer/project/settings_table.h"

namespace culens {

/// Reads `[check]`, `[[budget]]` and `[[waiver]]`.
[[nodiscard]] Policy readPolicy(const SettingsTable& file);

} // namespace culens

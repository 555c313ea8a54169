#pragma once

#include "analyzer/model/health.h"
#include "analyzer/project/unit_selection.h"

namespace culens {

/// Looks at all that culens needs in `folder`, and really compiles a small kernel. It writes nothing there.
[[nodiscard]] std::vector<HealthCheck> checkHealth(const fs::path& folder, const std::optional<fs::path>& database,
                                                   const UnitQuery& query);

} // namespace culens

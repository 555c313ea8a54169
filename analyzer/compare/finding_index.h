#pragma once

#include "analyzer/model/assessment.h"

#include <unordered_map>

namespace culens {

using FindingIndex = std::unordered_map<const KernelResult*, std::vector<const Finding*>>;

/// The findings about each result. Those about no kernel are under null.
[[nodiscard]] FindingIndex indexFindings(const Assessment& assessment);

} // namespace culens

#pragma once

#include "analyzer/model/assessment.h"
#include "analyzer/model/build_cost.h"

namespace culens {

[[nodiscard]] BuildCost summarizeBuild(const Assessment& assessment, std::int64_t memory_bytes);

} // namespace culens

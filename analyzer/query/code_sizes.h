#pragma once

#include "analyzer/model/assessment.h"
#include "analyzer/model/code_sizes.h"

namespace culens {

/// Images count whole, even where the assessment is filtered.
[[nodiscard]] CodeSizes measureCode(const Assessment& assessment);

} // namespace culens

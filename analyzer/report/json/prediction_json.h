#pragma once

#include "analyzer/model/assessment.h"
#include "analyzer/model/kernel_prediction.h"
#include "analyzer/model/tuning.h"

namespace culens {

/// What `culens predict` prints; schema/prediction.schema.json describes it. `made` has one for each kernel.
[[nodiscard]] std::string predictionsJson(const Assessment& assessment, const KernelPredictions& made,
                                          const ConflictFixes& fixes);

} // namespace culens

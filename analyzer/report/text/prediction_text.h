#pragma once

#include "analyzer/model/assessment.h"
#include "analyzer/model/kernel_prediction.h"
#include "analyzer/model/tuning.h"
#include "analyzer/report/text/page.h"

namespace culens {

/// The text of an access's source line; empty if it is not at hand.
using LineTextOf = std::function<std::string(const KernelResult&, const Access&)>;

/// What `culens predict` prints. `made` has one for each kernel. Unless `in_full`, several kernels get a row each,
/// and only their costliest lines are explained.
[[nodiscard]] std::string predictionsText(const Assessment& assessment, const KernelPredictions& made,
                                          const ConflictFixes& fixes, const LineTextOf& line_text, bool in_full,
                                          Terminal terminal);

/// The bound and the hot loop, for `culens show`. Nothing if the kernel has no prediction.
void writePredictionInBrief(Page& page, const KernelResult& result);

/// Says so if predicting failed, or left out kernels of the user's, so that no finding there proves nothing.
void writePredictionGaps(Page& page, const Assessment& assessment);

} // namespace culens

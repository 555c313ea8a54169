#pragma once

// Which kernels an analysis predicts, and which of a unit's predictions is a kernel's own.

#include "analyzer/model/assessment.h"
#include "analyzer/model/settings.h"

#include <span>

namespace culens {

/// Why no prediction can be made for the kernel at all; absent if one can.
[[nodiscard]] OptionalText whyUnpredictable(const KernelResult& result);
/// Why the run has none for the kernel's launch, with the remedy.
[[nodiscard]] std::string whyNotPredicted(const KernelResult& result);

/// Whether `some` prefers the first architecture to the second.
[[nodiscard]] bool isBetterToPredict(std::string_view arch, std::string_view other);
/// Of one unit's kernels, in their order. The choice rests on the facts alone, so it is the same on any machine.
[[nodiscard]] std::vector<const KernelResult*> kernelsToPredict(std::span<const KernelResult> of_unit,
                                                                PredictionScope scope);

/// Sets `prediction`, which `made` must have, and `bound` on the GPU of that name or on a well-known one.
void attachPrediction(KernelResult& result, const KernelPrediction& made, std::string_view gpu = "");
/// Gives each kernel the prediction that was made for its launch, if its unit has one. Needs the occupancies.
void attachPredictions(std::vector<KernelResult>& results, const Settings& settings);

} // namespace culens

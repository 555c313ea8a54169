#pragma once

// Predictions as the bytes of a blob. A run has thousands of lanes and instructions, which every reader loads, so
// they are packed numbers and not rows.

#include "analyzer/model/kernel_prediction.h"

namespace culens {

[[nodiscard]] std::string encodePredictions(const KernelPredictions& predictions);
/// Members that an earlier release did not write keep their defaults. Throws if the bytes are damaged.
[[nodiscard]] KernelPredictions decodePredictions(std::string_view bytes);

} // namespace culens

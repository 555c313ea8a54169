#pragma once

#include "analyzer/model/prediction.h"

#include <string_view>

namespace culens::predict {

/// The least time of the launch on the GPU of that name. With an empty name, or one whose size and clock culens does
/// not know, it takes a well-known GPU of the same architecture, and `Bound::gpu` names that one.
[[nodiscard]] Bound boundOf(const Prediction& prediction, int sm, std::string_view gpu_name, Figure blocks_per_sm);

} // namespace culens::predict

#pragma once

#include "analyzer/model/prediction.h"

#include <string_view>

namespace culens::predict {

/// The least time of the launch on the GPU of that name. With an empty name, or one whose size and clock culens
/// does not know, it takes a well-known GPU of the same architecture, and `Bound::gpu` names that one.
[[nodiscard]] Bound boundOf(const Prediction& prediction, int sm, std::string_view gpu_name, Figure blocks_per_sm);

/// The GPUs of that architecture whose size and clock culens knows, the well-known one first.
[[nodiscard]] std::vector<std::string> gpusOf(int sm);

/// A unit in words, such as "shared memory and L1" for `l1`.
[[nodiscard]] std::string_view unitText(std::string_view unit);

} // namespace culens::predict

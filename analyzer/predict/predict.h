#pragma once

// Runs a kernel's machine code for sampled warps of one launch, and adds up what the GPU would count.

#include "analyzer/formats/listing.h"
#include "analyzer/model/prediction.h"
#include "analyzer/predict/warp/kernel_facts.h"
#include "analyzer/sass/code.h"

namespace culens::predict {

/// Belongs in the key of a cached prediction. It goes up whenever the same inputs can give another result.
inline constexpr int version = 1;

/// `inputs.arguments` should list every parameter, with or without a value. One that is `opaque`, and bytes that
/// no argument covers, are told apart as pointers and numbers by how the code uses them.
[[nodiscard]] Prediction predictLaunch(const sass::Code& code, const KernelFacts& facts,
                                       const LaunchInputs& inputs, const IsUserFile& is_user_file);

} // namespace culens::predict

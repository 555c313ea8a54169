#pragma once

// From a cubin and a launch to a prediction. It keeps nothing: stored/predicting.h has the cache.

#include "analyzer/extract/kernel_code.h"
#include "analyzer/model/kernel_prediction.h"

namespace culens {

struct PredictionRequest {
  const Kernel* kernel = nullptr;
  LaunchInputs inputs; ///< Usually `launchInputsOf`. If it lists no parameters, those in the cubin are taken.
  std::vector<Instruction> ptx; ///< Needed only if the cubin lacks the inlining chains, as Triton's does.
};

/// One for each request, in order, from as few starts of nvdisasm as memory allows. Throws if nvdisasm fails.
/// With `unfold`, an access stands at its innermost line, and not at the user's.
[[nodiscard]] KernelPredictions predictKernels(CubinCode& code, std::span<const PredictionRequest> requests,
                                               const IsUserFile& is_user_file, bool unfold = false);

} // namespace culens

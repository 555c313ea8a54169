#pragma once

#include "analyzer/model/prediction.h"

#include <memory>

namespace culens {

/// The outcome of predicting one launch of one kernel. It has either a prediction or a failure.
struct KernelPrediction {
  std::string kernel; ///< Its id.
  int target = 0;
  int version = 0; ///< Of the interpreter. Figures of two versions can differ for the same code.
  LaunchInputs inputs;
  std::optional<Prediction> prediction;
  OptionalText failure; ///< Why the code could not be read.
};

using KernelPredictions = std::vector<std::shared_ptr<const KernelPrediction>>;

} // namespace culens

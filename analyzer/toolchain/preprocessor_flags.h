#pragma once

#include "analyzer/toolchain/nvcc_plan.h"

namespace culens {

/// The user's flags as nvcc itself translated them for the host's preprocessor.
struct PreprocessorFlags {
  /// Macros, include paths, the language standard and the like, in GCC's spelling and without `__CUDA_ARCH__`.
  std::vector<std::string> host_view;
};

[[nodiscard]] PreprocessorFlags readPreprocessorFlags(const PlannedStep& preprocess, const fs::path& directory);

} // namespace culens

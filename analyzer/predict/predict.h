#pragma once

// Runs a kernel's machine code for sampled warps of one launch, and adds up what the GPU would count.

#include "analyzer/formats/listing.h"
#include "analyzer/model/prediction.h"
#include "analyzer/sass/code.h"

namespace culens::predict {

/// Belongs in the key of a cached prediction. It goes up whenever the same inputs can give another result.
inline constexpr int version = 1;

/// What the cubin says about a kernel.
struct KernelFacts {
  int sm = 0;                      ///< 90 for sm_90 and sm_90a.
  std::int64_t parameter_base = 0; ///< Where the first parameter is in constant bank 0.
  std::int64_t static_shared = 0;  ///< As ptxas prints it, without what the system reserves.
  Figure max_threads;              ///< From `__launch_bounds__`.
  std::optional<Extent> required_threads;
  /// For each section of the code, the bytes of constant bank 2, which holds literals and jump tables.
  std::vector<std::string> constant_banks;
};

/// `inputs.arguments` should list every parameter, with or without a value. One that is `opaque`, and bytes that no
/// argument covers, are told apart as pointers and numbers by how the code uses them.
[[nodiscard]] Prediction predictLaunch(const sass::Code& code, const KernelFacts& facts,
                                       const LaunchInputs& inputs, const IsUserFile& is_user_file);

} // namespace culens::predict

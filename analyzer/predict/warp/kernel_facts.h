#pragma once

#include "analyzer/model/facts.h"

namespace culens::predict {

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

} // namespace culens::predict

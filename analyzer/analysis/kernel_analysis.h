#pragma once

// Compiles some kernels of a unit without the others. The result is a preview: it is never stored.

#include "analyzer/analysis/analysis.h"
#include "analyzer/toolchain/invocation.h"

namespace culens {

struct KernelWish {
  std::string word; ///< A unit whose text lacks it is not looked into.
  /// Takes the unwanted out of a unit's kernels, of which only the names are filled in.
  std::function<void(std::vector<Kernel>&)> narrow;
  OptionalText arch; ///< If set, the other targets are left out, though `__CUDA_ARCH_LIST__` still has them.
};

/// The unit with just those kernels. Where no slice can be made or compiled, all of it is compiled to find them.
[[nodiscard]] Unit compileKernels(CompileContext& context, const UnitName& name, Invocation invocation,
                                  const KernelWish& wish);

/// The units that have a kernel that matches, and those that failed. Throws if there are none.
[[nodiscard]] std::vector<Unit> analyzeKernels(CompileContext& context, const std::vector<UnitRequest>& units,
                                               const std::string& pattern, Capacity capacity,
                                               const ProgressListener& on_progress);

} // namespace culens

#pragma once

// Compiles some kernels of a unit without the others. The result is a preview: it is never stored.

#include "analyzer/compile/compilation.h"
#include "analyzer/model/slice_note.h"
#include "analyzer/slicing/kernel_ties.h"

namespace culens {

struct KernelWish {
  /// What a whole compile of the unit has shown of one of its kernels. The wanted kernels take that one's place.
  struct Original {
    ReadableName name;
    std::string arch; ///< The other targets are left out, though `__CUDA_ARCH_LIST__` still has them.
    std::string virtual_arch;
    KernelTies ties;
  };

  std::string word; ///< A unit whose text lacks it is not looked into.
  /// Takes the unwanted out of a unit's kernels, of which only the names are filled in. If it is null, the
  /// original itself is wanted, and Clang does not read the source.
  std::function<void(std::vector<Kernel>&)> narrow;
  const Original* original = nullptr;
  bool whole_unit = false; ///< No slice is tried.
  int spare_jobs = 0;      ///< For so many targets, cicc starts on the whole unit beside the slice.
  /// Changes the preprocessed text, or the PTX of a unit that is PTX.
  std::function<std::string(std::string_view)> edit;
};

/// The kernel with the figures that ptxas gave it, which are what a slice can be compared with.
[[nodiscard]] Kernel beforeLink(Kernel kernel);

/// The unit with just those kernels. Where no slice is sure to give their figures, cicc gets the whole unit.
[[nodiscard]] Unit compileKernels(Compilation& compilation, const UnitName& name, const KernelWish& wish);

} // namespace culens

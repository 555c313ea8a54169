#pragma once

// Where the bytes of a run's device code go. Derived from its facts.

#include "analyzer/model/facts.h"

namespace culens {

struct ArchSize {
  std::string arch;
  std::int64_t images = 0;
  std::int64_t kernels = 0;
  Figure code_bytes;   ///< The kernels' instructions. Absent for PTX.
  Figure image_bytes;  ///< Unpacked, and without debug sections.
  Figure packed_bytes; ///< In the inspected files.
};

struct ArchBytes {
  std::string arch;
  std::int64_t code_bytes = 0;
};

/// All copies of one kernel, or all instantiations of one template.
struct KernelSize {
  std::string name;
  std::int64_t kernels = 0;
  std::int64_t code_bytes = 0;
  std::vector<ArchBytes> by_arch;
};

/// A kernel that is there more than once for one architecture, with the same name and size.
struct DuplicatedKernel {
  std::string name;
  std::int64_t copies = 0;           ///< On the architecture that has the most.
  std::int64_t extra_code_bytes = 0; ///< Of all copies but the first, on all architectures.
  std::vector<std::string> units;
};

/// Kernels are largest first.
struct CodeSizes {
  std::vector<ArchSize> by_arch;
  std::vector<KernelSize> by_family;
  std::vector<KernelSize> by_kernel;
  std::vector<DuplicatedKernel> duplicates;
};

} // namespace culens

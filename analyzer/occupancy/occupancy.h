#pragma once

#include "analyzer/model/assessment.h"
#include "analyzer/occupancy/architectures.h"

namespace culens {

/// What one block of a kernel asks of an SM.
struct BlockDemand {
  std::int64_t threads = 0;
  std::int64_t registers = 0; ///< Per thread.
  std::int64_t static_shared = 0;
  std::int64_t dynamic_shared = 0;
  std::int64_t barriers = 0;
  Figure max_threads;   ///< From launch bounds.
  bool opted_in = true; ///< False: the kernel's limit is below `dynamic_shared`, or is the usual 48 KiB.
};

/// How many such blocks an SM holds at once. Zero means that the launch fails.
[[nodiscard]] std::int64_t blocksPerSm(const ArchLimits& arch, const BlockDemand& demand);
/// The same, with its limiters, the best block size and the nearest cliffs.
[[nodiscard]] Occupancy computeOccupancy(const ArchLimits& arch, const BlockDemand& demand);

/// The most registers a thread may have for `blocks` blocks of `threads` to fit; absent if none is few enough.
[[nodiscard]] Figure registerBudget(const ArchLimits& arch, std::int64_t threads, std::int64_t blocks);
/// The largest block that can launch with this many registers a thread.
[[nodiscard]] std::int64_t largestBlock(const ArchLimits& arch, std::int64_t registers);

} // namespace culens

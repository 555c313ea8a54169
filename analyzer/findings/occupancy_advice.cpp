#include "analyzer/findings/occupancy_advice.h"

#include "analyzer/support/text.h"

#include <fmt/core.h>

namespace culens {

bool isBuiltForOneBlock(const KernelResult& result) {
  const Kernel& kernel = *result.kernel;
  const std::optional<Occupancy>& occupancy = result.occupancy;
  return !kernel.role_registers.empty() || (occupancy && occupancy->blocks_per_sm == 1 && kernel.min_blocks == 1 &&
                                            occupancy->block == kernel.max_threads);
}

bool wantsOccupancyAdvice(const KernelResult& result) {
  // A library tunes its own kernels.
  return result.occupancy && result.occupancy->blocks_per_sm > 0 && !result.occupancy->upper_bound &&
         !result.kernel->library && !result.kernel->use_file && !isStub(result) && !isBuiltForOneBlock(result);
}

std::string describeBlock(const Occupancy& occupancy) {
  const char* origin = occupancy.block_source == LaunchSource::launch_bounds ? ", its launch bounds" : "";
  return fmt::format("at {} a block{}", counted(occupancy.block, "thread"), origin);
}

} // namespace culens

#include "analyzer/occupancy/curves.h"

#include <algorithm>
#include <functional>

namespace culens {
namespace {

/// Every architecture hands out shared memory in multiples of this.
constexpr std::int64_t shared_granule = 128;

/// Tries the multiples of `step`, each of which stands for the amounts since the one before.
std::vector<Plateau> sweep(const ArchLimits& arch, std::int64_t least, std::int64_t most, std::int64_t step,
                           const std::function<BlockDemand(std::int64_t)>& demand_at) {
  std::vector<Plateau> plateaus;
  for (std::int64_t amount = least; amount <= most; amount += step) {
    const BlockDemand demand = demand_at(amount);
    const std::int64_t blocks = blocksPerSm(arch, demand);
    const std::int64_t warps = blocks * ((demand.threads + warp_size - 1) / warp_size);
    if (plateaus.empty() || plateaus.back().blocks_per_sm != blocks || plateaus.back().warps_per_sm != warps)
      plateaus.push_back({plateaus.empty() ? least : plateaus.back().to + 1, amount, blocks, warps,
                          static_cast<double>(warps * warp_size) / arch.max_threads_per_sm});
    plateaus.back().to = amount;
  }
  return plateaus;
}

} // namespace

OccupancyCurves occupancyCurves(const ArchLimits& arch, const BlockDemand& demand) {
  const auto varying = [](BlockDemand base, std::int64_t BlockDemand::* resource) {
    return [base, resource](std::int64_t amount) mutable {
      base.*resource = amount;
      return base;
    };
  };
  BlockDemand without_static = demand;
  without_static.static_shared = 0;
  return {sweep(arch, 1, max_threads_per_block, 1, varying(demand, &BlockDemand::threads)),
          sweep(arch, 1, max_registers_per_thread, 1, varying(demand, &BlockDemand::registers)),
          sweep(arch, 0, arch.shared_per_block_opt_in, shared_granule,
                varying(without_static, &BlockDemand::dynamic_shared))};
}

} // namespace culens

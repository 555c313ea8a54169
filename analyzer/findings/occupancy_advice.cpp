#include "analyzer/findings/occupancy_advice.h"

#include "analyzer/findings/launch_choice.h"
#include "analyzer/support/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace culens {

bool isBuiltForOneBlock(const KernelResult& result) {
  const Kernel& kernel = *result.kernel;
  const std::optional<Occupancy>& occupancy = result.occupancy;
  if (!kernel.role_registers.empty())
    return true;
  if (!occupancy || occupancy->blocks_per_sm != 1)
    return false;
  const bool by_shared = std::ranges::count(occupancy->limiters, Limiter::shared) > 0;
  return (kernel.min_blocks == 1 && occupancy->block == kernel.max_threads) ||
         (by_shared && occupancy->needs_opt_in);
}

bool wantsOccupancyAdvice(const KernelResult& result) {
  // A library tunes its own kernels.
  return result.occupancy && result.occupancy->blocks_per_sm > 0 && !result.occupancy->upper_bound &&
         !result.kernel->library && !result.kernel->use_file && !isStub(result) && !isBuiltForOneBlock(result);
}

std::vector<std::pair<std::int64_t, double>> occupancyAtUsualBlocks(const KernelResult& result) {
  std::vector<std::pair<std::int64_t, double>> sizes;
  const ArchLimits* arch = limitsOf(result.kernel->arch);
  if (arch == nullptr || !result.occupancy || result.occupancy->block_source != LaunchSource::assumed)
    return sizes;
  BlockDemand demand = demandOf(*result.kernel);
  demand.dynamic_shared = result.occupancy->dynamic_shared;
  for (demand.threads = 2 * warp_size; demand.threads <= max_threads_per_block; demand.threads *= 2)
    if (const double fraction = computeOccupancy(*arch, demand).fraction; fraction > 0)
      sizes.emplace_back(demand.threads, fraction);
  return sizes;
}

std::optional<RoleBudget> roleBudgetOf(const KernelResult& result) {
  constexpr std::int64_t threads_of_a_warpgroup = 128;
  constexpr std::int64_t register_step = 8;
  const Kernel& kernel = *result.kernel;
  if (kernel.role_registers.empty() || !kernel.registers || !result.occupancy ||
      result.occupancy->block_source == LaunchSource::assumed)
    return std::nullopt;
  const std::int64_t start = (*kernel.registers + register_step - 1) / register_step * register_step;
  const std::int64_t most = kernel.role_registers.back();
  RoleBudget budget{.warpgroups = (result.occupancy->block + threads_of_a_warpgroup - 1) / threads_of_a_warpgroup,
                    .least = std::min<std::int64_t>(start, kernel.role_registers.front())};
  // A warpgroup can only take what others of its block have given up.
  budget.with_most =
      most <= start ? budget.warpgroups : budget.warpgroups * (start - budget.least) / (most - budget.least);
  return budget;
}

std::string describeBlock(const Occupancy& occupancy) {
  const char* origin = occupancy.block_source == LaunchSource::launch_bounds ? ", its launch bounds" : "";
  return fmt::format("at {} a block{}", counted(occupancy.block, "thread"), origin);
}

} // namespace culens

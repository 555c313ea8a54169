#include "analyzer/findings/trials.h"

#include "analyzer/findings/launch_choice.h"
#include "analyzer/model/metrics.h"

#include <algorithm>
#include <map>

namespace culens {

std::vector<Attempt> attemptsFor(const ArchLimits& arch, const KernelResult& result, const Occupancy& occupancy) {
  constexpr std::int64_t fewest_registers = 24; // ptxas raises a lower cap.
  constexpr std::ptrdiff_t tighter_steps = 4;
  BlockDemand demand = demandOf(*result.kernel);
  demand.threads = occupancy.block;
  demand.dynamic_shared = occupancy.dynamic_shared;
  demand.max_threads.reset();
  demand.registers = fewest_registers;

  // By register budget, most first, with the most blocks that it allows.
  std::map<std::int64_t, std::int64_t, std::greater<>> steps;
  for (std::int64_t blocks = 1; blocks <= blocksPerSm(arch, demand); ++blocks)
    if (const Figure budget = registerBudget(arch, occupancy.block, blocks))
      steps[*budget] = blocks;
  const std::ptrdiff_t here =
      std::distance(steps.begin(), steps.upper_bound(result.kernel->registers.value_or(0)));
  const std::ptrdiff_t looser_steps = totalSpills(result) > 0 ? 3 : 1;

  std::vector<Attempt> bounds;
  std::vector<Attempt> caps;
  for (std::ptrdiff_t position = 0; const auto& [budget, blocks] : steps) {
    const bool rids_of_spills = position == 0 && totalSpills(result) > 0;
    if (rids_of_spills || (position >= here - looser_steps && position < here + tighter_steps)) {
      bounds.push_back({.blocks = blocks});
      caps.push_back({.registers = budget});
    }
    ++position;
  }
  bounds.insert(bounds.end(), caps.begin(), caps.end());
  return bounds;
}

Occupancy occupancyAt(const ArchLimits& arch, BlockDemand demand, const Occupancy& launch) {
  demand.threads = launch.block;
  demand.dynamic_shared = launch.dynamic_shared;
  Occupancy occupancy = computeOccupancy(arch, demand);
  occupancy.block_source = launch.block_source;
  occupancy.dynamic_shared_source = launch.dynamic_shared_source;
  return occupancy;
}

void addSpills(Trial& trial, Figure stores, Figure loads) {
  trial.spill_stores = trial.spill_stores.value_or(0) + stores.value_or(0);
  trial.spill_loads = trial.spill_loads.value_or(0) + loads.value_or(0);
}

Trial trialOf(const KernelResult& result, const Occupancy& launch) {
  const Kernel& kernel = *result.kernel;
  Trial trial{.registers = kernel.registers,
              .stack_bytes = kernel.stack_bytes,
              .shared_bytes = kernel.shared_bytes,
              .code_bytes = kernel.code_bytes,
              .occupancy = occupancyAt(*limitsOf(kernel.arch), demandOf(kernel), launch)};
  addSpills(trial, kernel.spill_stores, kernel.spill_loads);
  for (const DeviceFunction* callee : result.callees)
    addSpills(trial, callee->spill_stores, callee->spill_loads);
  return trial;
}

void markFrontier(std::vector<Trial>& trials) {
  const auto warps = [](const Trial& trial) { return trial.occupancy ? trial.occupancy->warps_per_sm : 0; };
  const auto spills = [](const Trial& trial) {
    return trial.spill_stores.value_or(0) + trial.spill_loads.value_or(0);
  };
  for (Trial& trial : trials)
    trial.on_frontier =
        warps(trial) > 0 && std::ranges::none_of(trials, [&](const Trial& other) {
          const bool no_worse = warps(other) >= warps(trial) && spills(other) <= spills(trial);
          // Of equals the first stands: the source as it is, then bounds, which also hold on other architectures.
          return no_worse && (warps(other) > warps(trial) || spills(other) < spills(trial) || &other < &trial);
        });
}

} // namespace culens

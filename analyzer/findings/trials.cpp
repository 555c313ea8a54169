#include "analyzer/findings/trials.h"

#include "analyzer/findings/launch_choice.h"
#include "analyzer/model/metrics.h"
#include "analyzer/support/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace culens {
namespace {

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

} // namespace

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
  for (Trial& trial : trials)
    trial.on_frontier =
        warps(trial) > 0 && std::ranges::none_of(trials, [&](const Trial& other) {
          const bool no_worse = warps(other) >= warps(trial) && other.spills() <= trial.spills();
          // Of equals the first stands: the source as it is, then bounds, which also hold on other architectures.
          return no_worse && (warps(other) > warps(trial) || other.spills() < trial.spills() || &other < &trial);
        });
}

void rankByBound(Tuning& tuning) {
  constexpr double same_work = 1.1;
  constexpr double same_bound = 1.01;
  std::vector<Trial*> ranked;
  for (Trial& trial : tuning.trials)
    if (trial.bound)
      ranked.push_back(&trial);
  if (ranked.size() < 2)
    return;
  // A larger tile on the same grid solves a larger problem, and would only seem slower.
  const auto bytes = [](const Trial* trial) { return static_cast<double>(trial->problem_bytes.value_or(0)); };
  if (const auto [least, most] = std::ranges::minmax(ranked, {}, bytes);
      !tuning.settings.empty() && bytes(most) > same_work * bytes(least)) {
    tuning.bound_note = fmt::format(
        "The variants are not ranked, since their launches do not do the same work: their output, or else "
        "their input, is from {} "
        "to {}. Give the size of the problem with --arg, and the grid that follows from "
        "it with --grid, as in --arg n=4096 --grid 'n/{}'.",
        formatBytes(least->problem_bytes.value_or(0)), formatBytes(most->problem_bytes.value_or(0)),
        tuning.settings.front().name);
    return;
  }
  const auto cycles = [](const Trial* trial) { return static_cast<double>(trial->bound->cycles); };
  std::ranges::stable_sort(ranked, {}, cycles);
  std::size_t first_of_rank = 0;
  for (std::size_t index = 0; index < ranked.size(); ++index) {
    if (cycles(ranked[index]) > same_bound * cycles(ranked[first_of_rank]))
      first_of_rank = index;
    ranked[index]->rank = first_of_rank + 1;
  }
}

} // namespace culens

#include "analyzer/compile/step_scheduling.h"

#include <algorithm>

namespace culens {
namespace {

constexpr std::int64_t mebibyte = 1 << 20;

/// For a file with no history. Only the proportions matter.
PastCost typicalCost(Phase phase) {
  switch (phase) {
  case Phase::preprocess:
  case Phase::fatbinary: return {200, 64 * mebibyte};
  case Phase::cicc:
  case Phase::clang:
  case Phase::nvcc: return {2000, 1024 * mebibyte};
  default: return {1000, 512 * mebibyte};
  }
}

PastCost expectedCost(const PlannedStep& step, const PastCosts& past) {
  const auto known = past.find({step.phase, step.arch});
  return known != past.end() ? known->second : typicalCost(step.phase);
}

/// For each step, its own time and that of the longest chain of steps that wait for it.
std::vector<double> chainTimes(const std::vector<PlannedStep>& steps, const PastCosts& past) {
  std::vector<double> chain_ms(steps.size());
  for (std::size_t index = steps.size(); index-- > 0;) {
    chain_ms[index] += expectedCost(steps[index], past).wall_ms;
    for (const int earlier : steps[index].after) {
      double& waiting_ms = chain_ms[static_cast<std::size_t>(earlier)];
      waiting_ms = std::max(waiting_ms, chain_ms[index]);
    }
  }
  return chain_ms;
}

} // namespace

double expectedMs(const Plan& plan, const PastCosts& past) {
  double total_ms = 0;
  for (const PlannedStep& step : plan.steps)
    total_ms += expectedCost(step, past).wall_ms;
  return total_ms;
}

std::vector<Scheduler::TaskId> scheduleSteps(Compilation& compilation, Scheduler& scheduler,
                                             const StepPacing& pacing) {
  if (compilation.refused())
    return {};
  // A copy, since a task may start at once, and a whole run of nvcc adds steps to the plan.
  const std::vector<PlannedStep> steps = compilation.plan.steps;
  const std::vector<double> chain_ms = chainTimes(steps, pacing.past);
  const double total_ms = expectedMs(compilation.plan, pacing.past);

  std::vector<Scheduler::TaskId> tasks;
  for (const PlannedStep& step : steps) {
    const PastCost cost = expectedCost(step, pacing.past);
    const auto run = [&compilation, on_start = pacing.on_start, on_end = pacing.on_end,
                      index = static_cast<int>(tasks.size()), share = cost.wall_ms / total_ms] {
      on_start(compilation.plan.step(index));
      compilation.run(index);
      on_end(share);
    };
    std::vector<Scheduler::TaskId> after;
    after.reserve(step.after.size());
    for (const int earlier : step.after)
      after.push_back(tasks[static_cast<std::size_t>(earlier)]);
    // Within a unit, the step with the longest chain behind it goes first.
    tasks.push_back(
        scheduler.add({run, {pacing.urgency, chain_ms[tasks.size()]}, cost.peak_rss_bytes.value_or(0)}, after));
  }
  return tasks;
}

} // namespace culens

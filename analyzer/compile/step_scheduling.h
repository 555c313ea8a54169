#pragma once

// Puts a compilation's steps on a scheduler, in the order that ends soonest.

#include "analyzer/compile/compilation.h"
#include "analyzer/compile/scheduler.h"

namespace culens {

struct StepPacing {
  PastCosts past;     ///< What the unit's steps cost when they last ran. It may be empty.
  double urgency = 0; ///< Of the unit among other units.
  /// These two are called on the scheduler's threads. The shares of a compilation's steps add up to 1.
  std::function<void(const PlannedStep&)> on_start = [](const PlannedStep&) {};
  std::function<void(double share)> on_end = [](double) {};
};

/// What running all of the plan's steps will take.
[[nodiscard]] double expectedMs(const Plan& plan, const PastCosts& past);

/// Adds a task for each step, and returns them. The compilation has to outlive them.
std::vector<Scheduler::TaskId> scheduleSteps(Compilation& compilation, Scheduler& scheduler,
                                             const StepPacing& pacing);

} // namespace culens

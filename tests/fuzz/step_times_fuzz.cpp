#include "analyzer/toolchain/nvcc_whole.h"
#include "tests/fuzz/fuzz.h"

#include <utility>

void culens::fuzz(std::string_view input) {
  Plan plan{.steps = {{.phase = Phase::nvcc}}};
  addTimedSteps(plan, parseStepTimes(input, "/job"), false);
  for (int index = 0; const PlannedStep& step : plan.steps) {
    for (const int earlier : step.after)
      require(earlier < index, "a step follows only earlier ones");
    ++index;
  }
  for (const PlannedTarget& target : plan.targets)
    require(std::cmp_less(target.ptxas.value_or(target.ptx_step), plan.steps.size()), "a target's steps exist");
}

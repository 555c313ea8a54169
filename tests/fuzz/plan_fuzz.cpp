#include "analyzer/toolchain/driver.h"
#include "tests/fuzz/fuzz.h"

void culens::fuzz(std::string_view input) {
  for (const bool device_only : {false, true}) {
    Plan plan = parsePlan(input, "/job", device_only);
    require(plan.not_understood || !plan.targets.empty(), "a plan that is understood has a target");
    if (plan.not_understood)
      plan = parseClangPlan(input, "/job", device_only);
    for (int index = 0; const PlannedStep& step : plan.steps) {
      require(!step.arguments.empty(), "a step has a program");
      for (const int earlier : step.after)
        require(earlier >= 0 && earlier < index, "a step follows only earlier ones");
      ++index;
    }
    for (const PlannedTarget& target : plan.targets)
      require(target.ptx_step >= 0 && target.ptx_step < target.ptxas.value_or(static_cast<int>(plan.steps.size())),
              "a target's PTX is made before its machine code");
  }
}

#include "analyzer/findings/launch_faults.h"

namespace culens {

void checkLaunchWillFail(RuleContext& context) {
  for (const KernelResult& result : context.assessment.kernels)
    if (!result.launches.empty() || !context.settings.launches.empty())
      for (Observation& failure : launchFailures(result, context.opt_ins_of(result), context.settings))
        context.report(std::move(failure));
}

} // namespace culens

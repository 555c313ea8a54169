#include "analyzer/findings/access_costs.h"
#include "analyzer/findings/access_findings.h"
#include "analyzer/findings/launch_inputs.h"

#include <fmt/core.h>

namespace culens {

void checkSharedOutOfBounds(RuleContext& context) {
  const auto describe = [&](const KernelResult& result, const Access& access) {
    const std::int64_t fixed = result.kernel->shared_bytes.value_or(0);
    const std::int64_t dynamic = launchInputsOf(result, context.settings).dynamic_shared.value_or(0);
    return fmt::format("makes {} at byte {}, but its block has {} bytes of shared memory{}", anAccess(access),
                       withCommas(access.out_of_bounds_at.value_or(0)), withCommas(fixed + dynamic),
                       dynamic > 0 ? fmt::format(" ({} of them from the launch)", withCommas(dynamic)) : "");
  };
  reportFaultyAccesses(context, &Access::out_of_bounds_at, describe,
                       "Check the index against the array's size and the block's. For an extern array, the launch "
                       "gives the size in bytes, not in elements.");
}

} // namespace culens

#include "analyzer/findings/occupancy_advice.h"
#include "analyzer/occupancy/architectures.h"
#include "analyzer/support/text.h"

#include <fmt/core.h>

namespace culens {

void checkLowOccupancy(RuleContext& context) {
  constexpr double low = 0.25;
  for (const KernelResult& result : context.optimizedKernels()) {
    if (!wantsOccupancyAdvice(result))
      continue;
    const Occupancy& occupancy = *result.occupancy;
    const bool assumed = occupancy.block_source == LaunchSource::assumed;
    const double fraction = assumed ? occupancy.best_fraction.value_or(1) : occupancy.fraction;
    // Launch bounds that ask for this many blocks show that their author expects no more.
    const bool as_asked =
        result.kernel->min_blocks == occupancy.blocks_per_sm && result.kernel->max_threads == occupancy.block;
    if (fraction > low || as_asked || (!assumed && occupancy.block < warp_size))
      continue;
    std::vector<std::string> limiters;
    limiters.reserve(occupancy.limiters.size());
    for (const Limiter limiter : occupancy.limiters)
      limiters.emplace_back(limiter == Limiter::shared ? "shared memory" : nameOf(limiter));
    context.report(
        {&result, siteOf(result),
         fmt::format("{} reaches {:.0f}% occupancy {}, limited by {}", shortNameOf(result), fraction * 100,
                     assumed ? "at best, whatever its block" : describeBlock(occupancy), join(limiters, " and ")),
         occupancy.best_fraction > fraction
             ? fmt::format("Often deliberate. If the kernel waits on memory, a block of {} reaches {:.0f}%.",
                           occupancy.best_block.value_or(0), occupancy.best_fraction.value_or(0) * 100)
             : "Often deliberate. If the kernel waits on memory, give each thread less to hold.",
         -fraction});
  }
}

} // namespace culens

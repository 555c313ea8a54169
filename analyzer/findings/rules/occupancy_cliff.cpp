#include "analyzer/findings/occupancy_advice.h"
#include "analyzer/support/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace culens {
namespace {

constexpr std::int64_t near_registers = 4;
constexpr std::int64_t near_shared_bytes = 1024;
constexpr double enough_occupancy = 0.75; // From here up, one more block is not worth a message.

bool isNear(const Cliff& cliff, const Occupancy& occupancy, const Kernel& kernel) {
  if (cliff.resource == Limiter::registers)
    return -cliff.change <= near_registers;
  // A large share of a small buffer is not "a few bytes".
  return -cliff.change <=
         std::min(near_shared_bytes, (kernel.shared_bytes.value_or(0) + occupancy.dynamic_shared) / 16);
}

std::string registerRemedy(const KernelResult& result, const Cliff& cliff) {
  const std::string bounds =
      fmt::format("__launch_bounds__({}, {})", result.occupancy->block, cliff.blocks_per_sm);
  if (result.kernel->required_threads)
    return fmt::format("__maxnreg__({}) may get there without spills.",
                       result.kernel->registers.value_or(0) + cliff.change);
  return canBeTuned(result) ? fmt::format("`culens tune {}` shows whether {} gets there without spills.",
                                          result.kernel->id, bounds)
                            : fmt::format("In its source, {} may get there without spills.", bounds);
}

} // namespace

void checkOccupancyCliff(RuleContext& context) {
  for (const KernelResult& result : context.optimizedKernels()) {
    // A cliff moves with the block and its shared memory, so one at a guess says nothing.
    if (!wantsOccupancyAdvice(result) || result.occupancy->block_source == LaunchSource::assumed ||
        result.occupancy->fraction >= enough_occupancy)
      continue;
    const Kernel& kernel = *result.kernel;
    const Occupancy& occupancy = *result.occupancy;
    for (const Cliff& cliff : occupancy.cliffs) {
      // One more block among twenty is no cliff.
      if (cliff.change >= 0 || !isNear(cliff, occupancy, kernel) ||
          cliff.blocks_per_sm * 10 < occupancy.blocks_per_sm * 11)
        continue;
      const bool registers = cliff.resource == Limiter::registers;
      context.report(
          {&result, siteOf(result),
           fmt::format("{} gives {} {} per SM instead of {} ({})",
                       registers ? fmt::format("{} fewer than its {}", counted(-cliff.change, "register"),
                                               kernel.registers.value_or(0))
                                 : fmt::format("{} less of shared memory", counted(-cliff.change, "byte")),
                       shortNameOf(result), counted(cliff.blocks_per_sm, "block"), occupancy.blocks_per_sm,
                       describeBlock(occupancy)),
           registers ? registerRemedy(result, cliff)
                     : "Trim padding or a buffer, or reuse one buffer for two phases.",
           static_cast<double>(cliff.blocks_per_sm) / static_cast<double>(occupancy.blocks_per_sm)});
    }
  }
}

} // namespace culens

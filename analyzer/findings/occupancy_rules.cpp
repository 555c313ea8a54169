#include "analyzer/findings/rules.h"
#include "analyzer/occupancy/architectures.h"
#include "analyzer/support/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace culens {
namespace {

constexpr std::int64_t near_registers = 4;
constexpr std::int64_t near_shared_bytes = 1024;
constexpr double enough_occupancy = 0.75; // From here up, one more block is not worth a message.
constexpr double low_occupancy = 0.25;

std::string describeBlock(const Occupancy& occupancy) {
  const char* origin = occupancy.block_source == LaunchSource::launch_bounds ? ", its launch bounds" : "";
  return fmt::format("at {} a block{}", counted(occupancy.block, "thread"), origin);
}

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
  // An inspected file has no command to compile it again with.
  return result.target().packed_bytes ? fmt::format("In its source, {} may get there without spills.", bounds)
                                      : fmt::format("`culens tune {}` shows whether {} gets there without spills.",
                                                    result.kernel->id, bounds);
}

void observeCliff(const KernelResult& result, const Occupancy& occupancy, std::vector<Observation>& observations) {
  const Kernel& kernel = *result.kernel;
  // A cliff moves with the block and its shared memory, so one at a guess says nothing.
  const bool shared_unknown = !result.launches.empty() && occupancy.dynamic_shared_source == LaunchSource::assumed;
  if (occupancy.block_source == LaunchSource::assumed || shared_unknown || occupancy.fraction >= enough_occupancy)
    return;
  for (const Cliff& cliff : occupancy.cliffs) {
    // One more block among twenty is no cliff.
    if (cliff.change >= 0 || !isNear(cliff, occupancy, kernel) ||
        cliff.blocks_per_sm * 10 < occupancy.blocks_per_sm * 11)
      continue;
    const bool registers = cliff.resource == Limiter::registers;
    observations.push_back(
        {Rule::occupancy_cliff, Severity::info, &result, siteOf(result), siteOf(result),
         static_cast<double>(cliff.blocks_per_sm) / static_cast<double>(occupancy.blocks_per_sm),
         fmt::format("{} gives {} {} per SM instead of {} ({})",
                     registers ? fmt::format("{} fewer than its {}", counted(-cliff.change, "register"),
                                             kernel.registers.value_or(0))
                               : fmt::format("{} less of shared memory", counted(-cliff.change, "byte")),
                     shortNameOf(kernel), counted(cliff.blocks_per_sm, "block"), occupancy.blocks_per_sm,
                     describeBlock(occupancy)),
         registers ? registerRemedy(result, cliff)
                   : "Trim padding or a buffer, or reuse one buffer for two phases."});
  }
}

void observeLowOccupancy(const KernelResult& result, const Occupancy& occupancy,
                         std::vector<Observation>& observations) {
  const bool assumed = occupancy.block_source == LaunchSource::assumed;
  const double fraction = assumed ? occupancy.best_fraction.value_or(1) : occupancy.fraction;
  if (fraction > low_occupancy || (!assumed && occupancy.block < warp_size))
    return;
  std::vector<std::string> limiters;
  limiters.reserve(occupancy.limiters.size());
  for (const Limiter limiter : occupancy.limiters)
    limiters.emplace_back(limiter == Limiter::shared ? "shared memory" : nameOf(limiter));
  const bool other_block_helps = occupancy.best_fraction > fraction;
  observations.push_back(
      {Rule::low_occupancy, Severity::info, &result, siteOf(result), siteOf(result), -fraction,
       fmt::format("{} reaches {:.0f}% occupancy {}, limited by {}", shortNameOf(*result.kernel), fraction * 100,
                   assumed ? "at best, whatever its block" : describeBlock(occupancy), join(limiters, " and ")),
       other_block_helps
           ? fmt::format("Often deliberate. If the kernel waits on memory, a block of {} reaches {:.0f}%.",
                         occupancy.best_block.value_or(0), occupancy.best_fraction.value_or(0) * 100)
           : "Often deliberate. If the kernel waits on memory, give each thread less to hold."});
}

} // namespace

void observeOccupancy(const KernelResult& result, std::vector<Observation>& observations) {
  // A library tunes its own kernels, and -G has a finding of its own.
  if (!result.occupancy || result.occupancy->blocks_per_sm == 0 || result.kernel->library || isStub(result) ||
      result.target().device_debug)
    return;
  observeCliff(result, *result.occupancy, observations);
  observeLowOccupancy(result, *result.occupancy, observations);
}

} // namespace culens

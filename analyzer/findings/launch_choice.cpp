#include "analyzer/findings/launch_choice.h"

#include "analyzer/query/kernel_pattern.h"

#include <algorithm>

namespace culens {
namespace {

struct Stated {
  std::int64_t value = 0;
  LaunchSource source = LaunchSource::assumed;
};

/// What to go by where the source does not tell.
std::pair<Stated, Stated> defaultLaunch(const ArchLimits& arch, const Kernel& kernel, const Settings& settings) {
  Stated block{std::min(settings.assumed_block, largestBlock(arch, kernel.registers.value_or(0)))};
  if (const Figure bounds = kernel.required_threads ? kernel.required_threads : kernel.max_threads)
    block = {std::min<std::int64_t>(*bounds, max_threads_per_block), LaunchSource::launch_bounds};
  Stated dynamic_shared;
  for (const ConfiguredLaunch& configured : settings.launches) {
    if (!matchesKernel(configured.kernel, kernel))
      continue;
    if (configured.block)
      block = {*configured.block, LaunchSource::config};
    if (configured.dynamic_shared)
      dynamic_shared = {*configured.dynamic_shared, LaunchSource::config};
  }
  return {block, dynamic_shared};
}

} // namespace

BlockDemand demandOf(const Kernel& kernel) {
  return {.registers = kernel.registers.value_or(0),
          .static_shared = kernel.shared_bytes.value_or(0),
          .barriers = kernel.barriers.value_or(0),
          .max_threads = kernel.max_threads};
}

bool mayBeOptedIn(const ArchLimits& arch, const Kernel& kernel, const OptIns& opt_ins,
                  std::int64_t dynamic_shared) {
  // An opt-in for more than the GPU has is refused, and leaves the limit where it was.
  const std::int64_t most = arch.shared_per_block_opt_in - kernel.shared_bytes.value_or(0);
  return std::ranges::any_of(opt_ins, [&](const SharedOptIn* opt_in) {
    return !opt_in->bytes || (*opt_in->bytes >= dynamic_shared && *opt_in->bytes <= most);
  });
}

std::optional<Occupancy> chooseOccupancy(const KernelResult& result, const OptIns& opt_ins,
                                         const Settings& settings) {
  const Kernel& kernel = *result.kernel;
  const ArchLimits* arch = limitsOf(kernel.arch);
  if (arch == nullptr || !kernel.registers)
    return std::nullopt;

  const std::pair<Stated, Stated> fallback = defaultLaunch(*arch, kernel, settings);
  const auto demand_at = [&](const std::pair<Stated, Stated>& launch) {
    BlockDemand demand = demandOf(kernel);
    demand.threads = launch.first.value;
    demand.dynamic_shared = launch.second.value;
    demand.opted_in = launch.second.source != LaunchSource::launch ||
                      mayBeOptedIn(*arch, kernel, opt_ins, demand.dynamic_shared);
    return demand;
  };
  // Best known first, and then the fewest resident threads.
  const auto rank = [&](const std::pair<Stated, Stated>& launch) {
    return std::tuple(launch.first.source, blocksPerSm(*arch, demand_at(launch)) * launch.first.value,
                      launch.second.source);
  };
  std::vector<std::pair<Stated, Stated>> launches;
  for (const Launch* launch : result.launches) {
    auto& [block, dynamic_shared] = launches.emplace_back(fallback);
    if (const Figure threads = launch->threads())
      block = {*threads, LaunchSource::launch};
    if (launch->dynamic_shared)
      dynamic_shared = {*launch->dynamic_shared, LaunchSource::launch};
  }
  const std::pair<Stated, Stated> chosen = launches.empty() ? fallback : std::ranges::min(launches, {}, rank);

  Occupancy occupancy = computeOccupancy(*arch, demand_at(chosen));
  occupancy.block_source = chosen.first.source;
  occupancy.dynamic_shared_source = chosen.second.source;
  return occupancy;
}

} // namespace culens

#include "analyzer/findings/launch_choice.h"

#include "analyzer/query/file_pattern.h"
#include "analyzer/query/kernel_pattern.h"

#include <algorithm>

namespace culens {
namespace {

struct Stated {
  std::int64_t value = 0;
  LaunchSource source = LaunchSource::assumed;
};

/// One launch that the occupancy may be stated for.
struct Candidate {
  Stated block;
  Stated dynamic_shared;
  bool shared_allowed = true;
  bool uncertain = false;
};

Stated blockOf(const ArchLimits& arch, const Kernel& kernel, const Launch& launch,
               const ConfiguredLaunch& configured, const Settings& settings) {
  if (const Figure threads = launch.threads())
    return {*threads, LaunchSource::launch};
  if (configured.block)
    return {completed({}, configured).threads().value_or(1), LaunchSource::config};
  if (const Figure bounds = kernel.required_threads ? kernel.required_threads : kernel.max_threads)
    return {std::min<std::int64_t>(*bounds, max_threads_per_block), LaunchSource::launch_bounds};
  // A block that is capped, as by `min(n, 512)`, has that size whenever there is enough work.
  const bool capped = launch.threads_at_most >= warp_size && launch.threads_at_most <= max_threads_per_block;
  return {std::min(capped ? launch.threads_at_most.value_or(1) : settings.assumed_block,
                   largestBlock(arch, kernel.registers.value_or(0)))};
}

} // namespace

BlockDemand demandOf(const Kernel& kernel) {
  return {.registers = kernel.registers.value_or(0),
          .static_shared = kernel.shared_bytes.value_or(0),
          .barriers = kernel.barriers.value_or(0),
          .max_threads = kernel.max_threads};
}

Launch asExecuted(const Kernel& kernel, Launch launch) {
  // The launch of a kernel with `__block_size__` passes 1 as a placeholder.
  if (kernel.required_threads && launch.threads() == 1)
    launch.block_x = kernel.required_threads;
  if (kernel.required_cluster.size() == Extent().size() && launch.cluster_x.value_or(1) == 1 &&
      launch.cluster_y.value_or(1) == 1 && launch.cluster_z.value_or(1) == 1) {
    launch.cluster_x = kernel.required_cluster[0];
    launch.cluster_y = kernel.required_cluster[1];
    launch.cluster_z = kernel.required_cluster[2];
  }
  return launch;
}

ConfiguredLaunch configuredLaunchOf(const KernelResult& result, const Settings& settings) {
  ConfiguredLaunch all;
  for (const ConfiguredLaunch& table : settings.launches) {
    if (!matchesKernel(table.kernel, *result.kernel) || (table.file && !isKernelOfPath(*table.file, result)))
      continue;
    all.block = table.block ? table.block : all.block;
    all.grid = table.grid ? table.grid : all.grid;
    all.dynamic_shared = table.dynamic_shared ? table.dynamic_shared : all.dynamic_shared;
    all.arguments.insert(all.arguments.end(), table.arguments.begin(), table.arguments.end());
    all.line = std::max<std::int64_t>(table.line, 1);
  }
  return all;
}

Launch completed(Launch launch, const ConfiguredLaunch& configured) {
  if (configured.block && !launch.threads())
    std::tie(launch.block_x, launch.block_y, launch.block_z) = std::tuple_cat(*configured.block);
  if (configured.grid)
    std::tie(launch.grid_x, launch.grid_y, launch.grid_z) = std::tuple_cat(*configured.grid);
  if (!launch.dynamic_shared)
    launch.dynamic_shared = configured.dynamic_shared;
  return launch;
}

bool isSharedAllowed(const ArchLimits& arch, const Kernel& kernel, const Launch& launch, const OptIns& opt_ins) {
  const std::int64_t dynamic = launch.dynamic_shared.value_or(0);
  const std::int64_t fixed = kernel.shared_bytes.value_or(0);
  // An opt-in for more than the GPU has is refused, and leaves the limit where it was.
  const std::int64_t most = arch.shared_per_block_opt_in - fixed;
  if (launch.shared_limit >= 0 && launch.shared_limit <= most)
    return dynamic <= launch.shared_limit;
  if (dynamic <= shared_without_opt_in - fixed)
    return true;
  if (launch.before_opt_in && std::ranges::count(opt_ins, OptInKind::shared_memory, &SharedOptIn::kind) == 1)
    return false;
  return std::ranges::any_of(opt_ins, [&](const SharedOptIn* opt_in) {
    return opt_in->kind == OptInKind::shared_memory &&
           (!opt_in->bytes || (*opt_in->bytes >= dynamic && *opt_in->bytes <= most));
  });
}

std::optional<Occupancy> chooseOccupancy(const KernelResult& result, const OptIns& opt_ins,
                                         const Settings& settings) {
  const Kernel& kernel = *result.kernel;
  const ArchLimits* arch = limitsOf(kernel.arch);
  if (arch == nullptr || !kernel.registers)
    return std::nullopt;

  const ConfiguredLaunch configured = configuredLaunchOf(result, settings);
  const auto candidate_of = [&](const Launch& launch) {
    Candidate candidate{.block = blockOf(*arch, kernel, launch, configured, settings),
                        .uncertain = launch.uncertain};
    if (launch.dynamic_shared) {
      candidate.dynamic_shared = {*launch.dynamic_shared, LaunchSource::launch};
      candidate.shared_allowed = isSharedAllowed(*arch, kernel, launch, opt_ins);
    } else if (configured.dynamic_shared) {
      candidate.dynamic_shared = {*configured.dynamic_shared, LaunchSource::config};
    }
    return candidate;
  };
  const auto demand_at = [&](const Candidate& launch) {
    BlockDemand demand = demandOf(kernel);
    demand.threads = launch.block.value;
    demand.dynamic_shared = launch.dynamic_shared.value;
    demand.opted_in = launch.shared_allowed;
    return demand;
  };
  // Best known first, and then the fewest resident threads. Values that cannot launch and may never occur come
  // last. Where the host chooses among blocks, the bounds tell which of them is meant for this target.
  const auto rank = [&](const Candidate& launch) {
    const std::int64_t blocks = blocksPerSm(*arch, demand_at(launch));
    return std::tuple(launch.uncertain && blocks == 0, launch.block.source,
                      launch.uncertain && kernel.max_threads && launch.block.value != kernel.max_threads,
                      blocks * launch.block.value, launch.dynamic_shared.source,
                      launch.uncertain ? -launch.dynamic_shared.value : 0);
  };
  std::vector<Candidate> launches;
  launches.reserve(result.launches.size());
  for (const Launch* launch : result.launches)
    launches.push_back(candidate_of(asExecuted(kernel, *launch)));
  const Candidate chosen = launches.empty() ? candidate_of({}) : std::ranges::min(launches, {}, rank);

  Occupancy occupancy = computeOccupancy(*arch, demand_at(chosen));
  occupancy.block_source = chosen.block.source;
  occupancy.dynamic_shared_source = chosen.dynamic_shared.source;
  occupancy.upper_bound = chosen.dynamic_shared.source == LaunchSource::assumed &&
                          kernel.uses_dynamic_shared.value_or(!launches.empty());
  if (kernel.required_threads) {
    occupancy.best_block = occupancy.block;
    occupancy.best_fraction = occupancy.fraction;
  }
  if (occupancy.upper_bound) {
    occupancy.cliffs.clear();
    occupancy.best_block.reset();
    occupancy.best_fraction.reset();
  }
  return occupancy;
}

} // namespace culens

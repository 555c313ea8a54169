#include "analyzer/findings/launch_faults.h"

#include "analyzer/findings/launch_choice.h"
#include "analyzer/support/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace culens {
namespace {

using MaybeFault = std::optional<LaunchFault>;

constexpr std::string_view axes = "xyz";

/// A dimension that is unknown is at least 1 in any launch that works.
std::int64_t leastVolume(Figure x, Figure y, Figure z) {
  return Launch{.block_x = x.value_or(1), .block_y = y.value_or(1), .block_z = z.value_or(1)}.threads().value_or(
      1);
}

MaybeFault blockFault(const Kernel& kernel, const Launch& launch, const ArchLimits* arch) {
  const std::int64_t least = leastVolume(launch.block_x, launch.block_y, launch.block_z);
  if (least == 0)
    return LaunchFault{"its block has a dimension of 0", "Give every dimension of the block at least 1 thread.",
                       true};
  if (least > max_threads_per_block)
    return LaunchFault{
        fmt::format("a block of {} threads is over the hardware's limit of {}", least, max_threads_per_block),
        "Use a smaller block and a larger grid.", true};
  if (launch.block_z > max_block_z)
    return LaunchFault{fmt::format("its block is {} deep in z, over the hardware's limit of {}",
                                   launch.block_z.value_or(0), max_block_z),
                       "Put the long dimension in x or y.", true};
  if (kernel.max_threads && least > *kernel.max_threads)
    return LaunchFault{
        fmt::format("a block of {} threads is over the kernel's __launch_bounds__({})", least,
                    *kernel.max_threads),
        fmt::format("Launch at most {} threads a block, or raise the bounds to {}.", *kernel.max_threads, least),
        true, true};
  if (arch == nullptr || !kernel.registers || least <= largestBlock(*arch, *kernel.registers))
    return std::nullopt;
  return LaunchFault{
      fmt::format("it uses {} registers a thread, and a block of {} threads can have at most {}",
                  *kernel.registers, least, registerBudget(*arch, least, 1).value_or(0)),
      fmt::format(
          "Launch at most {} threads a block, or add __launch_bounds__({}) to make the compiler fit the kernel.",
          largestBlock(*arch, *kernel.registers), least)};
}

MaybeFault gridFault(const Launch& launch) {
  const std::array grid{launch.grid_x, launch.grid_y, launch.grid_z};
  for (std::size_t axis = 0; axis < grid.size(); ++axis) {
    const std::int64_t limit = axis == 0 ? max_grid_x : max_grid_y_or_z;
    if (grid.at(axis) == 0)
      return LaunchFault{fmt::format("its grid has 0 blocks in {}", axes[axis]),
                         "Round the number of blocks up, or skip the launch when there is no work.", true};
    if (grid.at(axis) > limit)
      return LaunchFault{fmt::format("its grid has {} blocks in {}, over the hardware's limit of {}",
                                     grid.at(axis).value_or(0), axes[axis], limit),
                         axis == 0
                             ? "Launch fewer blocks, and let each loop over the work."
                             : fmt::format("Put the long dimension in x, which can have {} blocks.", max_grid_x),
                         true};
  }
  return std::nullopt;
}

MaybeFault clusterFault(const Kernel& kernel, const Launch& launch, const ArchLimits* arch,
                        const OptIns& opt_ins) {
  const std::array grid{launch.grid_x, launch.grid_y, launch.grid_z};
  const std::array cluster{launch.cluster_x, launch.cluster_y, launch.cluster_z};
  const std::int64_t blocks = leastVolume(launch.cluster_x, launch.cluster_y, launch.cluster_z);
  if (blocks <= 1)
    return std::nullopt;
  if (arch != nullptr && arch->number < first_arch_with_clusters)
    return LaunchFault{
        fmt::format("it asks for a cluster of {} blocks, and this architecture has no clusters", blocks),
        "Set the cluster only where cudaDevAttrClusterLaunch is 1, which is from sm_90 on."};
  for (std::size_t axis = 0; axis < grid.size(); ++axis) {
    const std::int64_t size = cluster.at(axis).value_or(0);
    if (size <= 0)
      continue;
    if (axis < kernel.required_cluster.size() && size != kernel.required_cluster[axis])
      return LaunchFault{fmt::format("its cluster has {} in {}, and the kernel's __cluster_dims__ has {}",
                                     counted(size, "block"), axes[axis], kernel.required_cluster[axis]),
                         "Set the cluster in one place: in the kernel's attribute or in the launch.", true};
    if (const std::int64_t extent = grid.at(axis).value_or(0); extent % size != 0)
      return LaunchFault{fmt::format("its grid has {} in {}, which is no multiple of its cluster's {}",
                                     counted(extent, "block"), axes[axis], size),
                         fmt::format("Round the grid up to {} in {}, and let the extra blocks do nothing.",
                                     (extent / size + 1) * size, axes[axis]),
                         true};
  }
  if (kernel.max_cluster_blocks > 0 && blocks > kernel.max_cluster_blocks)
    return LaunchFault{
        fmt::format("a cluster of {} blocks is over the {} that the kernel's __launch_bounds__ allow", blocks,
                    kernel.max_cluster_blocks.value_or(0)),
        "Use a smaller cluster, or raise the third argument of the bounds.", true};
  if (blocks > max_cluster_blocks)
    return LaunchFault{
        fmt::format("a cluster of {} blocks is over the hardware's limit of {}", blocks, max_cluster_blocks),
        fmt::format("Use a cluster of at most {} blocks.", portable_cluster_blocks), true};
  if (blocks > portable_cluster_blocks &&
      std::ranges::count(opt_ins, OptInKind::large_cluster, &SharedOptIn::kind) == 0)
    return LaunchFault{
        fmt::format("a cluster of {} blocks is over the {} that need no opt-in, and no opt-in was found", blocks,
                    portable_cluster_blocks),
        "Call cudaFuncSetAttribute(kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, 1) before the launch.",
        true};
  return std::nullopt;
}

MaybeFault sharedFault(const Kernel& kernel, const Launch& launch, const ArchLimits* arch, OptIns opt_ins) {
  if (arch == nullptr || !launch.dynamic_shared || !kernel.shared_bytes)
    return std::nullopt;
  const std::int64_t dynamic = *launch.dynamic_shared;
  const std::int64_t fixed = *kernel.shared_bytes;
  const std::int64_t most = arch->shared_per_block_opt_in - fixed;
  if (dynamic >= 0 && dynamic <= most && isSharedAllowed(*arch, kernel, launch, opt_ins))
    return std::nullopt;
  const std::string asked =
      fixed == 0 ? fmt::format("it asks for {} bytes of shared memory", static_cast<std::uint64_t>(dynamic))
                 : fmt::format("it asks for {} bytes of dynamic and {} of static shared memory",
                               static_cast<std::uint64_t>(dynamic), fixed);
  if (dynamic < 0 || dynamic > most)
    return LaunchFault{
        fmt::format("{}, over this architecture's limit of {} a block", asked, arch->shared_per_block_opt_in),
        "Use a smaller tile here, or choose the size from cudaDevAttrMaxSharedMemoryPerBlockOptin."};
  const std::string remedy = fmt::format(
      "Call cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, {}) before the launch.",
      dynamic);
  std::erase_if(opt_ins, [](const SharedOptIn* opt_in) { return opt_in->kind != OptInKind::shared_memory; });
  if (opt_ins.empty())
    return LaunchFault{asked + ", over the 48 KiB that need no opt-in, and no opt-in was found", remedy, true};
  if (launch.before_opt_in && opt_ins.size() == 1)
    return LaunchFault{asked + ", over the 48 KiB that need no opt-in, and the opt-in comes only after it", remedy,
                       true};
  const std::int64_t opted =
      launch.shared_limit.value_or(std::ranges::max(opt_ins, {}, &SharedOptIn::bytes)->bytes.value_or(0));
  if (opted < dynamic)
    return LaunchFault{fmt::format("{}, but opts in to only {}", asked, opted), remedy, true};
  return LaunchFault{fmt::format("{}, and its opt-in to {} is refused, as this architecture has {} a block", asked,
                                 opted, arch->shared_per_block_opt_in),
                     remedy};
}

MaybeFault cooperativeFault(const Kernel& kernel, const Launch& launch, const ArchLimits* arch, Figure sms) {
  if (!launch.cooperative || arch == nullptr || !sms || !launch.threads())
    return std::nullopt;
  BlockDemand demand = demandOf(kernel);
  demand.threads = launch.threads().value_or(1);
  demand.dynamic_shared = launch.dynamic_shared.value_or(0);
  const std::int64_t per_sm = blocksPerSm(*arch, demand);
  const std::int64_t blocks = leastVolume(launch.grid_x, launch.grid_y, launch.grid_z);
  if (blocks <= per_sm * *sms)
    return std::nullopt;
  return LaunchFault{
      fmt::format(
          "it is cooperative, so its {} blocks have to be resident at once, and {} SMs hold at most {} each",
          blocks, *sms, per_sm),
      fmt::format("Launch at most {} blocks: the number of SMs times what "
                  "cudaOccupancyMaxActiveBlocksPerMultiprocessor gives.",
                  per_sm * *sms)};
}

} // namespace

MaybeFault findLaunchFault(const Kernel& kernel, const Launch& launch, const OptIns& opt_ins, Figure sms) {
  const ArchLimits* arch = limitsOf(kernel.arch);
  if (MaybeFault fault = blockFault(kernel, launch, arch))
    return fault;
  if (MaybeFault fault = gridFault(launch))
    return fault;
  if (MaybeFault fault = clusterFault(kernel, launch, arch, opt_ins))
    return fault;
  if (MaybeFault fault = sharedFault(kernel, launch, arch, opt_ins))
    return fault;
  return cooperativeFault(kernel, launch, arch, sms);
}

std::vector<Observation> launchFailures(const KernelResult& result, const OptIns& opt_ins,
                                        const Settings& settings, Figure sms) {
  const Kernel& kernel = *result.kernel;
  std::vector<Observation> failures;
  const auto add = [&](const Site& site, std::string message, const LaunchFault& fault, Severity severity) {
    const Site definition = kernel.file ? Site{*kernel.file, kernel.line} : siteOf(result);
    failures.push_back({.result = &result,
                        .site = site,
                        .message = std::move(message),
                        .remedy = fault.remedy,
                        .severity = severity,
                        .related = {{definition.file, definition.line.value_or(1), "the kernel"}}});
  };
  const ConfiguredLaunch configured = configuredLaunchOf(result, settings);
  const auto check_configured = [&](const Launch& written, const Site& site) {
    // Whoever states a size in culens.toml is taken to have opted in to it.
    static const SharedOptIn any_size;
    OptIns assumed = opt_ins;
    if (!written.dynamic_shared)
      assumed.push_back(&any_size);
    if (const MaybeFault fault = findLaunchFault(kernel, completed(written, configured), assumed, sms))
      add(site,
          fmt::format("the launch of {} that culens.toml gives at line {} fails: {}", shortNameOf(result),
                      configured.line, fault->cause),
          *fault, Severity::error);
  };

  const auto passes_otherwise = [&](const Launch& failing) {
    return std::ranges::any_of(result.launches, [&](const Launch* other) {
      return other->file == failing.file && other->line == failing.line && other->column == failing.column &&
             !findLaunchFault(kernel, asExecuted(kernel, *other), opt_ins, sms);
    });
  };

  if (result.launches.empty() && configured.line > 0)
    check_configured(asExecuted(kernel, unseenLaunch()), siteOf(result));
  for (const Launch* written : result.launches) {
    const Launch launch = asExecuted(kernel, *written);
    const Site site{launch.file, launch.line};
    const MaybeFault fault = findLaunchFault(kernel, launch, opt_ins, sms);
    if (!fault && configured.line > 0)
      check_configured(launch, site);
    // Among the values that a variable may have, 0 is mostly the one that it starts with.
    if (!fault || (launch.uncertain &&
                   (launch.threads() == 0 || leastVolume(launch.grid_x, launch.grid_y, launch.grid_z) == 0)))
      continue;
    // The condition around it may well be a test for the GPUs on which it fails. A kernel's bounds can differ
    // from target to target too, so where a line has a choice, the value that fits may be the one for this target.
    const bool has_choice =
        launch.conditional && (!fault->on_every_gpu || fault->from_bounds) && passes_otherwise(launch);
    if (has_choice && launch.uncertain)
      continue;
    const bool may_be_guarded = has_choice || launch.uncertain || (launch.conditional && !fault->on_every_gpu);
    add(site,
        fmt::format("this launch of {} fails{}: {}", shortNameOf(result),
                    may_be_guarded ? " if it is reached" : "", fault->cause),
        *fault, may_be_guarded ? Severity::warning : Severity::error);
  }
  return failures;
}

} // namespace culens

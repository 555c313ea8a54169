#include "analyzer/findings/launch_choice.h"
#include "analyzer/findings/rules.h"

#include <fmt/core.h>

#include <algorithm>

namespace culens {
namespace {

struct Fault {
  std::string cause;
  std::string remedy;
  bool on_every_gpu = false;
};

std::optional<Fault> blockFault(const Kernel& kernel, const Launch& launch, const ArchLimits* arch) {
  // A dimension that is unknown is at least 1 in any launch that works.
  const std::int64_t least = Launch{.block_x = launch.block_x.value_or(1),
                                    .block_y = launch.block_y.value_or(1),
                                    .block_z = launch.block_z.value_or(1)}
                                 .threads()
                                 .value_or(1);
  if (least == 0)
    return Fault{"its block has a dimension of 0", "Give every dimension of the block at least 1 thread.", true};
  if (least > max_threads_per_block)
    return Fault{
        fmt::format("a block of {} threads is over the hardware's limit of {}", least, max_threads_per_block),
        "Use a smaller block and a larger grid.", true};
  if (launch.block_z > max_block_z)
    return Fault{fmt::format("its block is {} deep in z, over the hardware's limit of {}",
                             launch.block_z.value_or(0), max_block_z),
                 "Put the long dimension in x or y.", true};
  if (kernel.max_threads && least > *kernel.max_threads)
    return Fault{
        fmt::format("a block of {} threads is over the kernel's __launch_bounds__({})", least,
                    *kernel.max_threads),
        fmt::format("Launch at most {} threads a block, or raise the bounds to {}.", *kernel.max_threads, least),
        true};
  if (arch == nullptr || !kernel.registers || least <= largestBlock(*arch, *kernel.registers))
    return std::nullopt;
  return Fault{
      fmt::format("it uses {} registers a thread, and a block of {} threads can have at most {}",
                  *kernel.registers, least, registerBudget(*arch, least, 1).value_or(0)),
      fmt::format(
          "Launch at most {} threads a block, or add __launch_bounds__({}) to make the compiler fit the kernel.",
          largestBlock(*arch, *kernel.registers), least)};
}

std::optional<Fault> sharedFault(const Kernel& kernel, const Launch& launch, const ArchLimits* arch,
                                 const OptIns& opt_ins) {
  if (arch == nullptr || !launch.dynamic_shared || !kernel.shared_bytes)
    return std::nullopt;
  const std::int64_t dynamic = *launch.dynamic_shared;
  const std::int64_t fixed = *kernel.shared_bytes;
  const std::string asked =
      fixed == 0 ? fmt::format("it asks for {} bytes of shared memory", static_cast<std::uint64_t>(dynamic))
                 : fmt::format("it asks for {} bytes of dynamic and {} of static shared memory",
                               static_cast<std::uint64_t>(dynamic), fixed);
  if (dynamic < 0 || dynamic > arch->shared_per_block_opt_in - fixed)
    return Fault{
        fmt::format("{}, over this architecture's limit of {} a block", asked, arch->shared_per_block_opt_in),
        "Use a smaller tile here, or choose the size from cudaDevAttrMaxSharedMemoryPerBlockOptin."};
  if (dynamic + fixed <= shared_without_opt_in || mayBeOptedIn(*arch, kernel, opt_ins, dynamic))
    return std::nullopt;
  const std::string remedy = fmt::format(
      "Call cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, {}) before the launch.",
      dynamic);
  if (opt_ins.empty())
    return Fault{asked + ", over the 48 KiB that need no opt-in, and no opt-in was found", remedy, true};
  const std::int64_t opted = std::ranges::max(opt_ins, {}, &SharedOptIn::bytes)->bytes.value_or(0);
  if (opted < dynamic)
    return Fault{fmt::format("{}, but opts in to only {}", asked, opted), remedy, true};
  return Fault{fmt::format("{}, and its opt-in to {} is refused, as this architecture has {} a block", asked,
                           opted, arch->shared_per_block_opt_in),
               remedy};
}

} // namespace

void observeLaunches(const KernelResult& result, const OptIns& opt_ins, std::vector<Observation>& observations) {
  const Kernel& kernel = *result.kernel;
  const ArchLimits* arch = limitsOf(kernel.arch);
  for (const Launch* launch : result.launches) {
    const Site site{launch->file, launch->line};
    std::optional<Fault> fault = blockFault(kernel, *launch, arch);
    if (!fault)
      fault = sharedFault(kernel, *launch, arch, opt_ins);
    const std::int64_t threads = launch->threads().value_or(0);
    if (fault) {
      // The condition around it may well be a test for the GPUs on which it fails.
      const bool may_be_guarded = launch->conditional && !fault->on_every_gpu;
      const Site definition = siteOf(result);
      observations.push_back({Rule::launch_will_fail,
                              may_be_guarded ? Severity::warning : Severity::error,
                              &result,
                              site,
                              site,
                              0,
                              fmt::format("this launch of {} fails{}: {}", shortNameOf(kernel),
                                          may_be_guarded ? " if it is reached" : "", fault->cause),
                              fault->remedy,
                              {{definition.file, definition.line.value_or(1), "the kernel"}}});
    } else if (threads > 1 && threads % warp_size != 0) {
      // A block smaller than a warp is mostly a small job done on purpose, and one of a single thread always is.
      const std::int64_t rounded = (threads + warp_size - 1) / warp_size * warp_size;
      observations.push_back({Rule::partial_warp, threads > warp_size ? Severity::warning : Severity::info,
                              &result, site, site, 0,
                              fmt::format("a block of {} threads leaves {} lanes of its last warp idle in {}",
                                          threads, rounded - threads, shortNameOf(kernel)),
                              fmt::format("Use a multiple of {}, such as {}.", warp_size, rounded)});
    }
  }
}

} // namespace culens

#include "analyzer/occupancy/occupancy.h"

#include "analyzer/support/error.h"

#include <cuda_occupancy.h>

#include <algorithm>
#include <map>

static_assert(__CUDA_OCC_MAJOR__ >= 12, "build against CUDA 13: older headers do not know sm_100 and later");

namespace culens {
namespace {

struct Fit {
  std::int64_t blocks = 0;
  unsigned limiting_factors = 0;
};

cudaOccDeviceProp propertiesOf(const ArchLimits& arch) {
  cudaOccDeviceProp device;
  device.computeMajor = arch.number / 10;
  device.computeMinor = arch.number % 10;
  device.maxThreadsPerBlock = max_threads_per_block;
  device.maxThreadsPerMultiprocessor = arch.max_threads_per_sm;
  device.regsPerBlock = arch.registers_per_block;
  device.regsPerMultiprocessor = arch.registers_per_sm;
  device.warpSize = warp_size;
  device.sharedMemPerBlock = shared_without_opt_in;
  device.sharedMemPerMultiprocessor = static_cast<std::size_t>(arch.shared_per_sm);
  device.numSms = 1;
  device.sharedMemPerBlockOptin = static_cast<std::size_t>(arch.shared_per_block_opt_in);
  device.reservedSharedMemPerBlock = static_cast<std::size_t>(arch.shared_reserved_per_block);
  return device;
}

bool exceedsBounds(const BlockDemand& demand) {
  return demand.max_threads && demand.threads > *demand.max_threads;
}

Fit fit(const ArchLimits& arch, const BlockDemand& demand) {
  // Whatever is past the hardware's range is settled here, since the header takes `int` and reports it as an
  // error.
  if (demand.threads < 1 || demand.threads > max_threads_per_block)
    return {0, OCC_LIMIT_WARPS};
  if (exceedsBounds(demand))
    return {};
  if (demand.registers > max_registers_per_thread)
    return {0, OCC_LIMIT_REGISTERS};
  const std::int64_t shared_limit = demand.opted_in ? arch.shared_per_block_opt_in : shared_without_opt_in;
  if (demand.dynamic_shared < 0 || demand.dynamic_shared > shared_limit - demand.static_shared)
    return {0, OCC_LIMIT_SHARED_MEMORY};

  cudaOccFuncAttributes kernel;
  kernel.maxThreadsPerBlock = max_threads_per_block;
  kernel.numRegs = static_cast<int>(demand.registers);
  kernel.sharedSizeBytes = static_cast<std::size_t>(demand.static_shared);
  kernel.numBlockBarriers = static_cast<int>(demand.barriers);
  kernel.shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN;
  kernel.maxDynamicSharedSizeBytes = static_cast<std::size_t>(demand.dynamic_shared);
  const cudaOccDeviceProp device = propertiesOf(arch);
  const cudaOccDeviceState state;
  cudaOccResult result{};
  if (cudaOccMaxActiveBlocksPerMultiprocessor(&result, &device, &kernel, &state, static_cast<int>(demand.threads),
                                              static_cast<std::size_t>(demand.dynamic_shared)) != CUDA_OCC_SUCCESS)
    throw Error("cuda_occupancy.h has no answer for sm_{}; rebuild culens against a newer toolkit", arch.number);
  return {result.activeBlocksPerMultiprocessor, result.limitingFactors};
}

std::vector<Limiter> limitersOf(unsigned factors) {
  constexpr std::array<std::pair<unsigned, Limiter>, 5> meanings{{{OCC_LIMIT_WARPS, Limiter::warps},
                                                                  {OCC_LIMIT_REGISTERS, Limiter::registers},
                                                                  {OCC_LIMIT_SHARED_MEMORY, Limiter::shared},
                                                                  {OCC_LIMIT_BLOCKS, Limiter::blocks},
                                                                  {OCC_LIMIT_BARRIERS, Limiter::barriers}}};
  std::vector<Limiter> limiters;
  for (const auto& [factor, limiter] : meanings)
    if ((factors & factor) != 0)
      limiters.push_back(limiter);
  return limiters;
}

std::int64_t warpsIn(std::int64_t threads) {
  return (std::min<std::int64_t>(threads, INT32_MAX) + warp_size - 1) / warp_size;
}

double fractionOf(const ArchLimits& arch, std::int64_t warps) {
  return static_cast<double>(warps * warp_size) / arch.max_threads_per_sm;
}

/// The largest amount in [low, high] at which `blocks_at`, which never rises, is still at least `wanted`.
template <class BlocksAt>
Figure lastAmountWith(std::int64_t wanted, std::int64_t low, std::int64_t high, const BlocksAt& blocks_at) {
  if (low > high || blocks_at(low) < wanted)
    return std::nullopt;
  while (low < high) {
    const std::int64_t middle = low + ((high - low + 1) / 2);
    if (blocks_at(middle) >= wanted)
      low = middle;
    else
      high = middle - 1;
  }
  return low;
}

template <class BlocksAt>
void addCliffs(Occupancy& occupancy, Limiter resource, std::int64_t used, std::int64_t least, std::int64_t most,
               const BlocksAt& blocks_at) {
  if (const Figure gain = lastAmountWith(occupancy.blocks_per_sm + 1, least, std::min(used, most), blocks_at))
    occupancy.cliffs.push_back({resource, *gain - used, blocks_at(*gain)});
  if (occupancy.blocks_per_sm == 0)
    return;
  if (const Figure last = lastAmountWith(occupancy.blocks_per_sm, used, most, blocks_at); last && *last < most)
    occupancy.cliffs.push_back({resource, *last + 1 - used, blocks_at(*last + 1)});
}

/// Of the sizes with the most resident threads, the largest, as cudaOccupancyMaxPotentialBlockSize chooses.
void findBestBlock(const ArchLimits& arch, BlockDemand demand, Occupancy& occupancy) {
  const std::int64_t limit = std::min<std::int64_t>(max_threads_per_block, demand.max_threads.value_or(INT64_MAX));
  std::int64_t most_threads = 0;
  for (std::int64_t warps = warpsIn(limit); warps > 0; --warps) {
    demand.threads = std::min(limit, warps * warp_size);
    const std::int64_t blocks = blocksPerSm(arch, demand);
    if (blocks * demand.threads > most_threads) {
      most_threads = blocks * demand.threads;
      occupancy.best_block = demand.threads;
      occupancy.best_fraction = fractionOf(arch, blocks * warps);
    }
  }
}

Occupancy workOut(const ArchLimits& arch, const BlockDemand& demand) {
  const Fit result = fit(arch, demand);
  // Clamped so that an absurd size cannot overflow; it does not fit either way.
  const std::int64_t shared =
      demand.static_shared + std::clamp<std::int64_t>(demand.dynamic_shared, 0, INT64_MAX / 2);
  Occupancy occupancy{.block = demand.threads,
                      .dynamic_shared = demand.dynamic_shared,
                      .needs_opt_in = shared > shared_without_opt_in,
                      .blocks_per_sm = result.blocks,
                      .warps_per_sm = result.blocks * warpsIn(demand.threads),
                      .limiters = limitersOf(result.limiting_factors)};
  occupancy.fraction = fractionOf(arch, occupancy.warps_per_sm);
  if (exceedsBounds(demand))
    occupancy.limiters.push_back(Limiter::launch_bounds);
  findBestBlock(arch, demand, occupancy);

  addCliffs(occupancy, Limiter::registers, demand.registers, 1, max_registers_per_thread,
            [&](std::int64_t amount) {
              BlockDemand changed = demand;
              changed.registers = amount;
              return blocksPerSm(arch, changed);
            });
  addCliffs(occupancy, Limiter::shared, shared, 0, arch.shared_per_block_opt_in + 1, [&](std::int64_t amount) {
    BlockDemand changed = demand;
    changed.static_shared = 0;
    changed.dynamic_shared = amount;
    return blocksPerSm(arch, changed);
  });
  return occupancy;
}

} // namespace

std::int64_t blocksPerSm(const ArchLimits& arch, const BlockDemand& demand) { return fit(arch, demand).blocks; }

Occupancy computeOccupancy(const ArchLimits& arch, const BlockDemand& demand) {
  // The cliffs and the best block take a hundred trials, and a large run has few distinct demands.
  constexpr std::size_t most_kept = 20'000;
  thread_local std::map<std::array<std::int64_t, 8>, Occupancy> known;
  if (known.size() == most_kept)
    known.clear();
  const std::array<std::int64_t, 8> key{arch.number,
                                        demand.threads,
                                        demand.registers,
                                        demand.static_shared,
                                        demand.dynamic_shared,
                                        demand.barriers,
                                        demand.max_threads.value_or(-1),
                                        demand.opted_in ? 1 : 0};
  const auto found = known.find(key);
  return found != known.end() ? found->second : known[key] = workOut(arch, demand);
}

Figure registerBudget(const ArchLimits& arch, std::int64_t threads, std::int64_t blocks) {
  return lastAmountWith(blocks, 1, max_registers_per_thread, [&](std::int64_t registers) {
    return blocksPerSm(arch, {.threads = threads, .registers = registers});
  });
}

std::int64_t largestBlock(const ArchLimits& arch, std::int64_t registers) {
  const auto blocks_at = [&](std::int64_t threads) {
    return blocksPerSm(arch, {.threads = threads, .registers = registers});
  };
  if (registers < 0 || registers > max_registers_per_thread)
    return 0;
  // It is asked for every launch of every kernel.
  thread_local std::map<int, std::array<Figure, max_registers_per_thread + 1>> known;
  Figure& largest = known[arch.number].at(static_cast<std::size_t>(registers));
  if (!largest)
    largest = lastAmountWith(1, 1, max_threads_per_block, blocks_at).value_or(0);
  return *largest;
}

} // namespace culens

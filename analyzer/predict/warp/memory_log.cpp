#include "analyzer/predict/warp/memory_log.h"

#include "analyzer/predict/warp/arithmetic.h"

namespace culens::predict {
namespace {

constexpr std::size_t most_examples = 8;

/// The bits above these name a block of the cluster.
constexpr std::uint32_t shared_address_bits = 0x00ff'ffff;

/// Folds an address's upper half into its lower one, and keeps its place in a cache line.
constexpr std::uint32_t folded(std::uint32_t low, std::uint32_t high) { return low + high * 0x9e37'7900; }

} // namespace

Addresses addressesOf(const Step& step, const Value* values) {
  const Value& low = values[step.in[0].slot];
  const Value& high = values[step.in[0].high];
  const Value& uniform_low = values[step.in[1].slot];
  const Value& uniform_high = values[step.in[1].high];
  const std::uint64_t offset = (std::uint64_t{uniform_high.lanes[0]} << 32 | uniform_low.lanes[0]) +
                               static_cast<std::uint64_t>(step.number);
  const auto offset_low = static_cast<std::uint32_t>(offset);
  const auto offset_high = static_cast<std::uint32_t>(offset >> 32);
  const int shift = std::countr_zero(step.scale);
  Addresses addresses;
  addresses.low.known = low.known & high.known & uniform_low.known & uniform_high.known;
  for (int lane = 0; lane < warp_size; ++lane) {
    const std::uint32_t sum = (low.lanes[lane] << shift) + offset_low;
    addresses.low.lanes[lane] = sum;
    addresses.high[lane] = high.lanes[lane] + offset_high + (sum < offset_low ? 1 : 0);
  }
  return addresses;
}

MemoryLog::MemoryLog(const Program& program, const ConcreteLaunch& launch)
    : sites(program.sites.size()), program_(program), shared_start_(launch.sharedStart()) {
  // Dynamic shared memory starts at the next multiple of 16 bytes.
  const std::int64_t fixed = launch.facts->static_shared;
  if (launch.dynamic_shared && fixed + *launch.dynamic_shared > 0)
    shared_bytes_ = *launch.dynamic_shared == 0 ? fixed : (fixed + 15) / 16 * 16 + *launch.dynamic_shared;
}

RequestCost MemoryLog::price(const Site& site, const Request& request, SiteLog& log,
                             const WarpPlace& place) const {
  const std::uint32_t origin = request.addresses[std::countr_zero(request.active)] & ~127U;
  Lanes pattern;
  for (int lane = 0; lane < warp_size; ++lane)
    pattern[lane] = hasLane(request.active, lane) ? request.addresses[lane] - origin : 0;
  if (request.active == log.last_pattern.active && pattern == log.last_pattern.addresses)
    return log.last_cost;

  const bool is_shared = site.space == MemorySpace::shared;
  const RequestCost cost = is_shared ? sharedCost(request) : globalCost(request);
  log.last_pattern = {pattern, request.active};
  log.last_cost = cost;
  const auto rank = [](const Request& some, RequestCost its) {
    return std::pair(its.cost - its.ideal, std::popcount(some.active));
  };
  if (rank(request, cost) > rank(log.worst, log.worst_cost)) {
    log.worst = request;
    log.worst_cost = cost;
  }
  if (is_shared && log.examples.size() < most_examples)
    log.examples.push_back(request);
  const auto alignment = static_cast<std::uint32_t>(request.width - 1);
  if (const Mask misaligned = lanesWhere([&](int lane) { return (pattern[lane] & alignment) != 0; });
      misaligned != 0 && !log.misaligned) {
    const std::uint32_t address = request.addresses[std::countr_zero(misaligned)];
    log.misaligned = {place, is_shared ? std::int64_t{address} - shared_start_ : address % 256};
  }
  return cost;
}

void MemoryLog::request(const Step& step, Mask lanes, Mask unsure, const WarpPlace& place, WarpState& state) {
  const auto index = static_cast<std::size_t>(step.index);
  const Site& site = program_.sites[index];
  const bool is_shared = site.space == MemorySpace::shared;
  const Addresses addresses = addressesOf(step, state.values.data());
  Request request{.active = lanes, .width = site.width, .service = site.service};
  if (site.matrices)
    request = matrixRequest({}, site.width);
  if (site.generic) {
    // Nothing tells where an unknown address lies, and most lie in global memory.
    const auto in = [&](std::uint32_t window) {
      return addresses.low.known & lanesWhere([&](int lane) { return addresses.high[lane] == window; });
    };
    const Mask here = is_shared ? in(shared_window) : ~(in(shared_window) | in(local_window));
    request.active &= here;
    unsure &= here;
  }
  if (unsure != 0 || (request.active & ~addresses.low.known) != 0) {
    state.counts.at(index, Counts::data_requests) += 1;
    state.counts.at(index, Counts::wavefronts) += request.active != 0 ? 1 : 0;
    return;
  }
  if (request.active == 0)
    return;

  SiteLog& log = sites[index];
  const std::uint32_t kept = step.has(mode::down) ? 0 - static_cast<std::uint32_t>(site.width) : all_lanes;
  for (int lane = 0; lane < warp_size; ++lane)
    request.addresses[lane] = is_shared ? addresses.low.lanes[lane] & shared_address_bits
                                        : folded(addresses.low.lanes[lane] & kept, addresses.high[lane]);
  for (const int lane : {std::countr_zero(request.active), warp_size - 1 - std::countl_zero(request.active)})
    log.range_in_block.add(is_shared ? request.addresses[lane]
                                     : std::uint64_t{addresses.high[lane]} << 32 | addresses.low.lanes[lane]);
  if (is_shared && shared_bytes_ && !log.out_of_bounds) {
    const auto end = static_cast<std::uint32_t>(shared_start_ + *shared_bytes_);
    if (const Mask past = request.active & lanesWhere([&](int lane) { return request.addresses[lane] >= end; })) {
      // An offset just below zero has wrapped around.
      const auto address = static_cast<std::int32_t>(request.addresses[std::countr_zero(past)] << 8) >> 8;
      log.out_of_bounds = {place, std::int64_t{address} - shared_start_};
    }
  }
  const RequestCost cost = price(site, request, log, place);
  state.counts.at(index, Counts::requests) += 1;
  state.counts.at(index, Counts::cost) += cost.cost;
  state.counts.at(index, Counts::ideal) += cost.ideal;
  state.counts.at(index, Counts::wavefronts) += cost.wavefronts;
  state.counts.at(index, Counts::lanes_asking) += std::popcount(request.active);
}

} // namespace culens::predict

#pragma once

// What one warp's request costs. The rules were measured on an H100; docs/prediction-method.md states them.

#include "analyzer/predict/program/lanes.h"

namespace culens::predict {

/// How lanes with the same address are served.
enum class Service : std::uint8_t {
  plain,      ///< Together, if they are in one group.
  load,       ///< As `plain`, and groups are twice as large if neighbouring lanes want the same bytes.
  one_by_one, ///< As atomics are.
};

struct Request {
  Lanes addresses{};
  Mask active = 0;
  int width = 0; ///< Bytes for each lane.
  Service service = Service::plain;
};

struct RequestCost {
  int cost = 0; ///< Wavefronts for shared memory, and sectors for global memory.
  int ideal = 0;
  int wavefronts = 0; ///< The least that it takes in the L1 cache.
};

/// How many neighbouring lanes shared memory serves at a time: 32, 16 or 8.
[[nodiscard]] int lanesInGroup(const Request& request);

[[nodiscard]] RequestCost sharedCost(const Request& request);
[[nodiscard]] RequestCost globalCost(const Request& request);

/// The request of `ldmatrix` or `stmatrix` that moves `width` bytes for each lane.
[[nodiscard]] Request matrixRequest(const Lanes& rows, int width);

} // namespace culens::predict

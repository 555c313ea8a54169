#pragma once

// What one warp's request costs. The rules were measured on an H100; docs/prediction-method.md states them.

#include "analyzer/predict/warp/lanes.h"

namespace culens::predict {

struct Request {
  Lanes addresses{};
  Mask active = 0;
  int width = 0; ///< Bytes for each lane.
  /// A plain load, in which neighbouring lanes that want the same bytes can be served together.
  bool may_pair = false;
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

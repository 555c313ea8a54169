#pragma once

// Occupancy as one resource varies and the others stay.

#include "analyzer/occupancy/occupancy.h"

namespace culens {

/// From `from` to `to`, both included, an SM holds the same warps in the same number of blocks.
struct Plateau {
  std::int64_t from = 0;
  std::int64_t to = 0;
  std::int64_t blocks_per_sm = 0;
  std::int64_t warps_per_sm = 0;
  double fraction = 0;
};

struct OccupancyCurves {
  std::vector<Plateau> block;
  std::vector<Plateau> registers;
  std::vector<Plateau> shared; ///< Static and dynamic together, up to the most that a block can have.
};

[[nodiscard]] OccupancyCurves occupancyCurves(const ArchLimits& arch, const BlockDemand& demand);

} // namespace culens

#pragma once

// Chooses the warps that stand for a whole launch.

#include "analyzer/predict/warp/launch.h"

namespace culens::predict {

struct Weighted {
  std::int64_t index = 0;
  double weight = 1; ///< How many it stands for.
};

struct BlockSample {
  Extent block{};
  double weight = 1;
  std::vector<Weighted> warps;
};

/// About `affordable` warps, or all if there are no more. Those at the edges of the grid and of a block often do
/// less than the others, so they are taken, and stand only for their like. The weights add up to the whole launch.
[[nodiscard]] std::vector<BlockSample> sampleLaunch(const Extent& grid, std::int64_t warps_in_block,
                                                    std::int64_t affordable, std::int64_t least_blocks);

} // namespace culens::predict

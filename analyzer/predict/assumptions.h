#pragma once

// Fills in what nothing says about a launch.

#include "analyzer/predict/warp/launch.h"

namespace culens::predict {

struct AssumedLaunch {
  ConcreteLaunch launch;
  bool block_is_assumed = false;
  bool grid_is_assumed = false;
  std::vector<std::size_t> assumed_arguments; ///< Only those on which the grid, an address or a branch depends.

  [[nodiscard]] std::vector<Assumption> assumptions() const;
};

/// `facts` must outlive the result.
[[nodiscard]] AssumedLaunch completeLaunch(const Program& program, const KernelFacts& facts,
                                           const LaunchInputs& inputs);

/// Another value that the argument could well have: 1 for a size or stride, and else the opposite.
[[nodiscard]] std::int64_t otherValueOf(const KernelArgument& argument);

/// Other shapes that an assumed block could well have.
[[nodiscard]] std::vector<Extent> otherShapesOf(const Extent& block);

} // namespace culens::predict

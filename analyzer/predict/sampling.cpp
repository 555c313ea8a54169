#include "analyzer/predict/sampling.h"

#include <algorithm>
#include <cmath>

namespace culens::predict {
namespace {

/// Neighbouring indices of one axis.
struct Span {
  std::int64_t first = 0;
  std::int64_t count = 1;
};

/// A box of blocks.
struct Stratum {
  std::array<Span, 3> spans;
  [[nodiscard]] std::int64_t size() const { return spans[0].count * spans[1].count * spans[2].count; }
};

/// `edges` is 0, 1 for the last index, or 2 for the first as well.
std::vector<Span> spansOf(std::int64_t size, int edges) {
  if (edges == 0 || size == 1)
    return {{0, size}};
  if (edges == 1 || size == 2)
    return {{0, size - 1}, {size - 1, 1}};
  return {{0, 1}, {1, size - 2}, {size - 1, 1}};
}

std::vector<Stratum> strataOf(const Extent& grid, int edges) {
  std::vector<Stratum> strata;
  for (const Span& z : spansOf(grid[2], edges))
    for (const Span& y : spansOf(grid[1], edges))
      for (const Span& x : spansOf(grid[0], edges))
        strata.push_back({{x, y, z}});
  return strata;
}

/// The `number`th of a row of points that spread evenly over the span, and follow no period that a kernel could
/// have.
std::int64_t spread(const Span& span, std::int64_t number, int axis) {
  constexpr std::array strides{0.6180339887498949, 0.4142135623730951, 0.7320508075688772};
  const double place = std::fmod(0.5 + static_cast<double>(number) * strides[axis], 1);
  return span.first + static_cast<std::int64_t>(place * static_cast<double>(span.count));
}

/// `turn` moves the inner warps on from block to block.
std::vector<Weighted> sampleWarps(std::int64_t all, std::int64_t taken, std::int64_t turn) {
  std::vector<Weighted> warps;
  for (std::int64_t number = 0; number < taken; ++number)
    if (taken == all || number == 0 || number == taken - 1)
      warps.push_back({number == taken - 1 ? all - 1 : number});
    else
      warps.push_back({spread({1, all - 2}, turn * (taken - 2) + number, 0),
                       static_cast<double>(all - 2) / static_cast<double>(taken - 2)});
  return warps;
}

} // namespace

std::vector<BlockSample> sampleLaunch(const Extent& grid, std::int64_t warps_in_block, std::int64_t affordable,
                                      std::int64_t least_blocks) {
  const std::int64_t all_blocks = grid[0] * grid[1] * grid[2];
  const std::int64_t warps =
      std::min(warps_in_block, std::max<std::int64_t>(affordable / std::min(all_blocks, least_blocks), 3));
  const std::int64_t blocks = std::max<std::int64_t>(affordable / warps, 1);
  int edges = blocks >= all_blocks ? 0 : 2;
  while (std::ssize(strataOf(grid, edges)) > blocks + 1)
    --edges;
  const std::vector<Stratum> strata = strataOf(grid, edges);
  const auto spare = static_cast<double>(blocks - std::ssize(strata));

  std::vector<BlockSample> samples;
  for (const Stratum& stratum : strata) {
    const auto size = static_cast<double>(stratum.size());
    const std::int64_t taken = std::clamp<std::int64_t>(
        1 + std::llround(spare * size / static_cast<double>(all_blocks)), 1, stratum.size());
    for (std::int64_t number = 0; number < taken; ++number) {
      BlockSample sample{.weight = size / static_cast<double>(taken),
                         .warps = sampleWarps(warps_in_block, warps, std::ssize(samples))};
      std::int64_t rest = number;
      for (int axis = 0; axis < 3; ++axis) {
        const Span& span = stratum.spans[axis];
        sample.block[axis] = taken == stratum.size() ? span.first + rest % span.count : spread(span, number, axis);
        rest /= span.count;
      }
      samples.push_back(std::move(sample));
    }
  }
  return samples;
}

} // namespace culens::predict

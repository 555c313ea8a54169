#pragma once

// One launch with every input decided, and the values that it gives to a program's constants.

#include "analyzer/predict/program/program.h"
#include "analyzer/predict/warp/kernel_facts.h"

namespace culens::predict {

/// Which warp of a launch.
struct WarpPlace {
  Extent block{};
  std::int64_t warp = 0;
};

struct ConcreteLaunch {
  const KernelFacts* facts = nullptr;
  Extent block{1, 1, 1};
  Extent grid{1, 1, 1};
  Extent cluster{1, 1, 1};
  bool grid_is_known = true; ///< If not, the code reads its size as unknown.
  Figure dynamic_shared;
  std::vector<KernelArgument> arguments; ///< The code reads a number with no value as unknown.

  [[nodiscard]] std::int64_t threads() const { return block[0] * block[1] * block[2]; }
  [[nodiscard]] std::int64_t warps() const { return (threads() + warp_size - 1) / warp_size; }
  [[nodiscard]] Mask lanesOf(std::int64_t warp) const;

  /// The address of the first byte of the kernel's own shared memory.
  [[nodiscard]] std::uint32_t sharedStart() const { return facts->sm >= 90 ? 1024 : 0; }

  /// A number, a symbol, or what is `offset` bytes after a place in a bank.
  [[nodiscard]] std::optional<std::uint32_t> read(const Constant& constant, std::int64_t offset = 0) const;
  [[nodiscard]] Value special(std::string_view name, const WarpPlace& place) const;
};

/// Where bank 0 has the block's three sizes, which the grid's three follow.
[[nodiscard]] inline std::int64_t blockSizeOffset(int sm) { return sm >= 100 ? 0x360 : 0; }
[[nodiscard]] inline std::int64_t gridSizeOffset(int sm) { return sm >= 100 ? 0x370 : 0xc; }

/// Pointers are so far apart that an address's upper bits tell which one it came from.
inline constexpr int buffer_shift = 40;

} // namespace culens::predict

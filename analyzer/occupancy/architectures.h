#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace culens {

inline constexpr int warp_size = 32;
inline constexpr int max_threads_per_block = 1024;
inline constexpr int max_block_z = 64;
inline constexpr int max_grid_x = INT32_MAX;
inline constexpr int max_grid_y_or_z = 65535;
inline constexpr int first_arch_with_clusters = 90;
inline constexpr int portable_cluster_blocks = 8;
inline constexpr int max_cluster_blocks = 16;
inline constexpr int max_registers_per_thread = 255;
inline constexpr int max_barriers_per_block = 16;
inline constexpr int shared_without_opt_in = 48 * 1024;

struct ArchLimits {
  int number;
  int max_threads_per_sm;
  int max_blocks_per_sm;
  int registers_per_sm;
  int registers_per_block;
  int shared_per_sm;
  int shared_per_block_opt_in;
  int shared_reserved_per_block;
};

[[nodiscard]] std::span<const ArchLimits> knownArchitectures();
[[nodiscard]] std::vector<std::string> knownArchitectureNames();
/// Null for a virtual target, which may run on any later GPU, and for one that is not in the table.
[[nodiscard]] const ArchLimits* limitsOf(std::string_view arch);

} // namespace culens

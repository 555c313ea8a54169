#pragma once

// The units of an SM, and how many cycles each needs for the instructions that ran.

#include "analyzer/predict/warp/counts.h"

namespace culens::predict {

/// All but the first three are pipes, with the names that Nsight Compute gives them.
enum class Unit : std::uint8_t { issue, l1, l2, fma, alu, fp16, fp64, tensor, xu, lsu, uniform, control, other };
inline constexpr std::array unit_names{"issue",  "l1", "l2",  "fma",     "alu",     "fp16", "fp64",
                                       "tensor", "xu", "lsu", "uniform", "control", "other"};

using PerUnit = std::array<double, unit_names.size()>;

/// The most that passes between an SM and the L2 cache in a cycle.
inline constexpr double l2_bytes_per_cycle = 64;

class Units {
public:
  /// The program must outlive it.
  Units(const Program& program, int sm);

  /// For what runs whatever the data is.
  [[nodiscard]] PerUnit cycles(const Counts& counts) const;
  /// Warp instructions, with those that are guessed. Each counts for `issue` and for its pipe.
  [[nodiscard]] PerUnit instructions(const Counts& counts) const;

private:
  const Program& program_;
  std::vector<PerUnit> cycles_; ///< For one run of each segment.
  std::vector<PerUnit> instructions_;
};

} // namespace culens::predict

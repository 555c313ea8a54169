#pragma once

// Dominators and loops of a control-flow graph, for PTX and SASS alike. Blocks are told by their index.

#include <vector>

namespace culens {

inline constexpr int no_block = -1;

/// For each block, those that can follow it.
using FlowGraph = std::vector<std::vector<int>>;

/// For each block, the nearest other one on every path to it from the entries. `no_block` if there is none, or if
/// the block is never reached.
[[nodiscard]] std::vector<int> immediateDominators(FlowGraph graph, std::vector<int> entries);

/// The blocks from which the header, which dominates them, is reached again.
struct NaturalLoop {
  int header = 0;
  int parent = no_block; ///< An index among the loops.
  int depth = 1;
  std::vector<int> blocks; ///< In order, with those of inner loops.
};

/// An outer loop comes before its inner ones.
[[nodiscard]] std::vector<NaturalLoop> naturalLoops(const FlowGraph& graph, const std::vector<int>& dominators);

} // namespace culens

#include "analyzer/formats/ptx_flow.h"

#include "analyzer/support/flow_graph.h"

#include <algorithm>

namespace culens {

void PtxFlow::closeScope() {
  if (scopes_.size() == 1)
    return;
  const Scope scope = std::move(scopes_.back());
  scopes_.pop_back();
  for (const auto& [label, from] : scope.branches)
    if (const auto found = scope.labels.find(label); found != scope.labels.end())
      jumps_.emplace_back(from, found->second);
    else
      addBranch(label, from);
}

void PtxFlow::assignLoopDepths(std::vector<PtxInstruction>& instructions) const {
  if (std::ranges::none_of(jumps_, [](const auto& jump) { return jump.second <= jump.first; }))
    return;
  const auto goes_on = [](const PtxInstruction& instruction) {
    const std::string_view name = instruction.opcode.substr(0, instruction.opcode.find('.'));
    return instruction.guarded ||
           (name != "bra" && name != "brx" && name != "ret" && name != "exit" && name != "trap");
  };
  std::vector<bool> starts(instructions.size() + 1);
  for (const auto& [from, to] : jumps_)
    starts[from + 1] = starts[to] = true;
  FlowGraph graph(1);
  std::vector<int> block_of{0};
  for (std::size_t index = 1; index <= instructions.size(); ++index) {
    const bool is_reached = goes_on(instructions[index - 1]);
    if (is_reached && starts[index])
      graph.back().push_back(static_cast<int>(graph.size()));
    if (!is_reached || starts[index])
      graph.emplace_back();
    block_of.push_back(static_cast<int>(graph.size()) - 1);
  }
  for (const auto& [from, to] : jumps_)
    graph[block_of[from]].push_back(block_of[to]);

  std::vector<int> depths(graph.size());
  for (const NaturalLoop& loop : naturalLoops(graph, immediateDominators(graph, {0})))
    for (const int block : loop.blocks)
      depths[block] = loop.depth;
  for (std::size_t index = 0; index < instructions.size(); ++index)
    instructions[index].loop_depth = depths[block_of[index]];
}

} // namespace culens

#include "analyzer/sass/control_flow.h"

#include "analyzer/support/flow_graph.h"

#include <algorithm>

namespace culens::sass {
namespace {

bool leavesFunction(const Instruction& instruction) {
  return instruction.op == Op::exit || instruction.op == Op::ret;
}

bool endsBlock(const Instruction& instruction) {
  return leavesFunction(instruction) || instruction.op == Op::bra || instruction.op == Op::brx ||
         instruction.op == Op::call || instruction.op == Op::trap;
}

void cutBlocks(Code& code) {
  const int size = static_cast<int>(code.instructions.size());
  std::vector<bool> starts(code.instructions.size() + 1);
  for (const Function& function : code.functions)
    starts[function.first] = true;
  for (int index = 0; index < size; ++index) {
    const Instruction& instruction = code.instructions[index];
    if (endsBlock(instruction))
      starts[index + 1] = true;
    if (isJump(code, instruction))
      for (const int target : instruction.targets)
        starts[target] = true;
  }
  for (int index = 0; index < size; ++index) {
    if (starts[index])
      code.blocks.push_back({.first = index});
    code.blocks.back().end = index + 1;
    code.block_of.push_back(static_cast<int>(code.blocks.size()) - 1);
  }
}

void linkBlocks(Code& code) {
  for (int from = 0; from < static_cast<int>(code.blocks.size()); ++from) {
    Block& block = code.blocks[from];
    const Instruction& last = code.instructions[block.end - 1];
    const auto link = [&](int instruction) {
      const int to = code.block_of[instruction];
      if (code.instructions[instruction].function != last.function || std::ranges::count(block.successors, to) > 0)
        return;
      block.successors.push_back(to);
      code.blocks[to].predecessors.push_back(from);
    };
    const bool jumps = isJump(code, last);
    if (jumps)
      std::ranges::for_each(last.targets, link);
    block.leaves = leavesFunction(last);
    const bool goes_away = jumps || block.leaves || last.op == Op::trap;
    if ((!goes_away || last.isConditional()) && block.end < code.functions[last.function].end)
      link(block.end);
  }
}

void findDominatorsAndLoops(Code& code) {
  static_assert(none == no_block);
  FlowGraph forward;
  FlowGraph backward;
  std::vector<int> entries;
  std::vector<int> exits;
  for (const Block& block : code.blocks) {
    if (block.leaves)
      exits.push_back(static_cast<int>(forward.size()));
    forward.push_back(block.successors);
    backward.push_back(block.predecessors);
  }
  entries.reserve(code.functions.size());
  for (const Function& function : code.functions)
    entries.push_back(code.block_of[function.first]);
  const std::vector<int> before = immediateDominators(forward, std::move(entries));
  const std::vector<int> after = immediateDominators(std::move(backward), std::move(exits));
  for (std::size_t index = 0; index < code.blocks.size(); ++index) {
    code.blocks[index].dominator = before[index];
    code.blocks[index].post_dominator = after[index];
  }
  for (NaturalLoop& loop : naturalLoops(forward, before)) {
    for (const int block : loop.blocks)
      code.blocks[block].loop = static_cast<int>(code.loops.size());
    code.loops.push_back({loop.header, loop.parent, loop.depth, std::move(loop.blocks)});
  }
}

} // namespace

bool isJump(const Code& code, const Instruction& instruction) {
  if (instruction.op != Op::call)
    return instruction.op == Op::bra || instruction.op == Op::brx;
  return instruction.targets.size() == 1 && instruction.first(Operand::Kind::reg) == nullptr &&
         code.calleeOf(instruction) == none;
}

void traceControlFlow(Code& code) {
  cutBlocks(code);
  linkBlocks(code);
  findDominatorsAndLoops(code);
}

} // namespace culens::sass

#include "analyzer/sass/control_flow.h"

#include <algorithm>

namespace culens::sass {
namespace {

using Edges = std::vector<std::vector<int>>;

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

std::vector<int> postOrder(const Edges& forward, int root) {
  std::vector<int> order;
  std::vector<bool> seen(forward.size());
  std::vector<std::pair<int, std::size_t>> stack{{root, 0}};
  seen[root] = true;
  while (!stack.empty()) {
    auto& [node, next] = stack.back();
    if (next == forward[node].size()) {
      order.push_back(node);
      stack.pop_back();
    } else if (const int child = forward[node][next++]; !seen[child]) {
      seen[child] = true;
      stack.emplace_back(child, 0);
    }
  }
  return order;
}

/// Each node's immediate dominator, by the method of Cooper, Harvey and Kennedy. The last node is the root, and is
/// given as `none`, as is the dominator of a node that is never reached.
std::vector<int> immediateDominators(const Edges& forward) {
  const int root = static_cast<int>(forward.size()) - 1;
  const std::vector<int> order = postOrder(forward, root);
  std::vector<std::size_t> rank(forward.size());
  Edges backward(forward.size());
  for (std::size_t position = 0; position < order.size(); ++position) {
    rank[order[position]] = position;
    for (const int to : forward[order[position]])
      backward[to].push_back(order[position]);
  }
  std::vector<int> dominators(forward.size(), none);
  dominators[root] = root;
  const auto meet = [&](int left, int right) {
    while (left != right) {
      int& lower = rank[left] < rank[right] ? left : right;
      lower = dominators[lower];
    }
    return left;
  };
  for (bool changed = true; changed;) {
    changed = false;
    for (auto node = order.rbegin() + 1; node != order.rend(); ++node) {
      int common = none;
      for (const int from : backward[*node])
        if (dominators[from] != none)
          common = common == none ? from : meet(common, from);
      changed |= dominators[*node] != common;
      dominators[*node] = common;
    }
  }
  std::ranges::replace(dominators, root, none);
  return dominators;
}

void findDominators(Code& code) {
  Edges forward;
  Edges backward;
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
  forward.push_back(std::move(entries));
  backward.push_back(std::move(exits));
  const std::vector<int> before = immediateDominators(forward);
  const std::vector<int> after = immediateDominators(backward);
  for (std::size_t index = 0; index < code.blocks.size(); ++index) {
    code.blocks[index].dominator = before[index];
    code.blocks[index].post_dominator = after[index];
  }
}

/// Numbers the dominator tree, so that whether one block dominates another takes two comparisons.
class Dominance {
public:
  explicit Dominance(const Code& code) : rank_(code.blocks.size() + 1), below_(code.blocks.size() + 1) {
    const int root = static_cast<int>(code.blocks.size());
    Edges children(code.blocks.size() + 1);
    for (int block = 0; block < root; ++block)
      children[code.blocks[block].dominator == none ? root : code.blocks[block].dominator].push_back(block);
    int position = 0;
    for (const int block : postOrder(children, root)) {
      rank_[block] = position++;
      for (const int child : children[block])
        below_[block] += below_[child] + 1;
    }
  }

  [[nodiscard]] bool operator()(int upper, int lower) const {
    return rank_[lower] <= rank_[upper] && rank_[lower] >= rank_[upper] - below_[upper];
  }

private:
  std::vector<int> rank_;
  std::vector<int> below_;
};

void findLoops(Code& code) {
  const Dominance dominates(code);
  std::vector<int> seen_for(code.blocks.size(), none);
  for (int header = 0; header < static_cast<int>(code.blocks.size()); ++header) {
    Loop loop{.header = header};
    const auto add_predecessors = [&](int block) {
      for (const int from : code.blocks[block].predecessors)
        if (seen_for[from] != header && dominates(header, from)) {
          seen_for[from] = header;
          loop.blocks.push_back(from);
        }
    };
    add_predecessors(header);
    for (std::size_t next = 0; next < loop.blocks.size(); ++next) // NOLINT(modernize-loop-convert): it grows.
      add_predecessors(loop.blocks[next]);
    std::ranges::sort(loop.blocks);
    if (!loop.blocks.empty())
      code.loops.push_back(std::move(loop));
  }
  std::ranges::stable_sort(code.loops, std::greater(), [](const Loop& loop) { return loop.blocks.size(); });
  for (int index = 0; index < static_cast<int>(code.loops.size()); ++index) {
    Loop& loop = code.loops[index];
    loop.parent = code.blocks[loop.header].loop;
    loop.depth = loop.parent == none ? 1 : code.loops[loop.parent].depth + 1;
    for (const int block : loop.blocks)
      code.blocks[block].loop = index;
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
  findDominators(code);
  findLoops(code);
}

} // namespace culens::sass

#include "analyzer/support/flow_graph.h"

#include <algorithm>

namespace culens {
namespace {

std::vector<int> postOrder(const FlowGraph& forward, int root) {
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

/// Numbers the dominator tree, so that whether one block dominates another takes two comparisons.
class Dominance {
public:
  explicit Dominance(const std::vector<int>& dominators)
      : rank_(dominators.size() + 1), below_(dominators.size() + 1) {
    const int root = static_cast<int>(dominators.size());
    FlowGraph children(dominators.size() + 1);
    for (int block = 0; block < root; ++block)
      children[dominators[block] == no_block ? root : dominators[block]].push_back(block);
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

} // namespace

// By the method of Cooper, Harvey and Kennedy, from a root that is added above the entries.
std::vector<int> immediateDominators(FlowGraph graph, std::vector<int> entries) {
  const int root = static_cast<int>(graph.size());
  graph.push_back(std::move(entries));
  const std::vector<int> order = postOrder(graph, root);
  std::vector<std::size_t> rank(graph.size());
  FlowGraph backward(graph.size());
  for (std::size_t position = 0; position < order.size(); ++position) {
    rank[order[position]] = position;
    for (const int to : graph[order[position]])
      backward[to].push_back(order[position]);
  }
  std::vector<int> dominators(graph.size(), no_block);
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
      int common = no_block;
      for (const int from : backward[*node])
        if (dominators[from] != no_block)
          common = common == no_block ? from : meet(common, from);
      changed |= dominators[*node] != common;
      dominators[*node] = common;
    }
  }
  std::ranges::replace(dominators, root, no_block);
  dominators.pop_back();
  return dominators;
}

std::vector<NaturalLoop> naturalLoops(const FlowGraph& graph, const std::vector<int>& dominators) {
  const int size = static_cast<int>(graph.size());
  FlowGraph predecessors(graph.size());
  for (int from = 0; from < size; ++from)
    for (const int to : graph[from])
      predecessors[to].push_back(from);

  const Dominance dominates(dominators);
  std::vector<NaturalLoop> loops;
  std::vector<int> seen_for(graph.size(), no_block);
  for (int header = 0; header < size; ++header) {
    NaturalLoop loop{.header = header};
    const auto add_predecessors = [&](int block) {
      for (const int from : predecessors[block])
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
      loops.push_back(std::move(loop));
  }

  std::ranges::stable_sort(loops, std::greater(), [](const NaturalLoop& loop) { return loop.blocks.size(); });
  std::vector<int> innermost(graph.size(), no_block);
  for (int index = 0; NaturalLoop& loop : loops) {
    loop.parent = innermost[loop.header];
    loop.depth = loop.parent == no_block ? 1 : loops[loop.parent].depth + 1;
    for (const int block : loop.blocks)
      innermost[block] = index;
    ++index;
  }
  return loops;
}

} // namespace culens

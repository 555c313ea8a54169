#pragma once

#include <cstddef>
#include <map>
#include <string_view>
#include <vector>

namespace culens {

/// Finds the loops of straight-line code from its backward branches. Instructions are told by their index.
class LoopFinder {
public:
  void addLabel(std::string_view label, std::size_t instruction) { labels_[label] = instruction; }
  void addBranch(std::string_view label, std::size_t instruction) {
    if (const auto found = labels_.find(label); found != labels_.end())
      last_branch_by_head_[found->second] = instruction;
  }

  /// Sets each instruction's `loop_depth` to the number of loops around it.
  template <class Instructions>
  void assignDepths(Instructions& instructions) const {
    std::vector<int> change(instructions.size() + 1);
    for (const auto& [head, branch] : last_branch_by_head_) {
      ++change[head];
      --change[branch + 1];
    }
    int depth = 0;
    for (std::size_t index = 0; index < instructions.size(); ++index)
      instructions[index].loop_depth = depth += change[index];
  }

private:
  std::map<std::string_view, std::size_t> labels_;
  std::map<std::size_t, std::size_t> last_branch_by_head_;
};

} // namespace culens

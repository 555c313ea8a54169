#include "analyzer/support/sequence_diff.h"

#include <algorithm>
#include <unordered_map>

namespace culens {
namespace {

using Symbols = std::span<const int>;

/// Myers's greedy search. Row `d` holds, for each number of removals among `d` edits, how far into the base they
/// reach; -1 where no path stays within both sequences.
class Search {
public:
  Search(Symbols base, Symbols head) : base_(base), head_(head) {}

  /// Appends the edits of the path that gets furthest, and returns how much of each sequence they cover.
  std::pair<std::size_t, std::size_t> run(int effort, std::vector<Edit>& edits) {
    int removals = extend();
    while (lastRow() < effort && progress(lastRow(), removals) < std::ssize(base_) + std::ssize(head_))
      removals = extend();
    const int end = reach(lastRow(), removals);
    const std::pair covered(end, headAt(lastRow(), removals, end));

    const auto start = std::ssize(edits);
    for (int row = lastRow(); row >= 0; --row) {
      const auto [from, edit] = origin(row, removals);
      edits.insert(edits.end(), static_cast<std::size_t>(reach(row, removals) - from), Edit::same);
      if (row > 0)
        edits.push_back(edit);
      removals -= edit == Edit::removed ? 1 : 0;
    }
    std::reverse(edits.begin() + start, edits.end());
    return covered;
  }

private:
  static int headAt(int row, int removals, int in_base) { return in_base + row - 2 * removals; }
  [[nodiscard]] int lastRow() const { return static_cast<int>(rows_.size()) - 1; }
  [[nodiscard]] int reach(int row, int removals) const {
    return removals < 0 || removals > row ? -1 : rows_[row][removals];
  }
  [[nodiscard]] int progress(int row, int removals) const {
    const int in_base = reach(row, removals);
    return in_base < 0 ? -1 : in_base + headAt(row, removals, in_base);
  }

  /// Where a path's last edit leaves it, and which edit that is.
  [[nodiscard]] std::pair<int, Edit> origin(int row, int removals) const {
    if (row == 0)
      return {0, Edit::same};
    int by_removal = reach(row - 1, removals - 1);
    by_removal = by_removal >= 0 && by_removal < std::ssize(base_) ? by_removal + 1 : -1;
    const int by_addition = reach(row - 1, removals);
    if (by_addition >= by_removal && headAt(row, removals, by_addition) <= std::ssize(head_))
      return {by_addition, Edit::added};
    return {by_removal, Edit::removed};
  }

  /// Adds a row, and returns its best path.
  int extend() {
    const int row = lastRow() + 1;
    rows_.emplace_back(row + 1);
    int best = 0;
    for (int removals = 0; removals <= row; ++removals) {
      int in_base = origin(row, removals).first;
      for (int in_head = headAt(row, removals, in_base);
           in_base >= 0 && in_base < std::ssize(base_) && in_head < std::ssize(head_) &&
           base_[in_base] == head_[in_head];
           ++in_head)
        ++in_base;
      rows_[row][removals] = in_base;
      if (progress(row, removals) > progress(row, best))
        best = removals;
    }
    return best;
  }

  Symbols base_;
  Symbols head_;
  std::vector<std::vector<int>> rows_;
};

} // namespace

std::vector<Edit> diffSequences(std::span<const std::string_view> base, std::span<const std::string_view> head,
                                int effort) {
  std::unordered_map<std::string_view, int> numbers;
  std::vector<int> symbols;
  for (const auto side : {base, head})
    for (const std::string_view text : side)
      symbols.push_back(numbers.try_emplace(text, numbers.size()).first->second);

  std::vector<Edit> edits;
  for (Symbols left = Symbols(symbols).first(base.size()), right = Symbols(symbols).last(head.size());
       !left.empty() || !right.empty();) {
    const auto [in_base, in_head] = Search(left, right).run(effort, edits);
    left = left.subspan(in_base);
    right = right.subspan(in_head);
  }
  // A stretch of changes reads best as all that went, then all that came.
  for (auto at = edits.begin(); at != edits.end();) {
    const auto end = std::find(at, edits.end(), Edit::same);
    std::sort(at, end);
    at = end == edits.end() ? end : end + 1;
  }
  return edits;
}

} // namespace culens

#include "analyzer/support/line_map.h"

#include "analyzer/support/text.h"

#include <algorithm>

namespace culens {
namespace {

/// The search takes the square of this in time and memory. Past it, the changed part is paired line by line.
constexpr int max_changed_lines = 1000;

} // namespace

std::vector<std::string_view> sourceLines(std::string_view text) {
  std::vector<std::string_view> lines;
  std::size_t start = 0;
  for (std::size_t at = 0; at < text.size(); ++at)
    if (text[at] == '\n' || text[at] == '\r') {
      lines.push_back(text.substr(start, at - start));
      at += text.substr(at, 2) == "\r\n" ? 1 : 0;
      start = at + 1;
    }
  lines.push_back(text.substr(start));
  return lines;
}

bool sameSource(std::string_view left, std::string_view right) {
  const auto lines_of = [](std::string_view text) {
    std::vector<std::string_view> lines = sourceLines(withoutByteOrderMark(text));
    if (lines.back().empty())
      lines.pop_back();
    return lines;
  };
  return left == right || lines_of(left) == lines_of(right);
}

/// Myers's difference algorithm: round `d` holds, for each diagonal, how far `d` insertions and deletions reach.
std::vector<LineMap::Stretch> LineMap::equalStretches(const Lines& before, const Lines& after) {
  int width = static_cast<int>(before.size());
  int height = static_cast<int>(after.size());
  const auto equal = [&](int x, int y) {
    return before[static_cast<std::size_t>(x)] == after[static_cast<std::size_t>(y)];
  };
  Stretch head;
  while (head.lines < std::min(width, height) && equal(head.lines, head.lines))
    ++head.lines;
  Stretch tail{width, height, 0};
  while (std::min(tail.before, tail.after) > head.lines && equal(tail.before - 1, tail.after - 1))
    tail = {tail.before - 1, tail.after - 1, tail.lines + 1};
  width = tail.before;
  height = tail.after;

  std::vector<std::vector<int>> rounds;
  const auto reach = [&](int d, int diagonal) {
    return rounds[static_cast<std::size_t>(d)][static_cast<std::size_t>((diagonal + d) / 2)];
  };
  const auto inserts = [&](int d, int diagonal) {
    return diagonal == -d || (diagonal != d && reach(d - 1, diagonal - 1) < reach(d - 1, diagonal + 1));
  };
  const auto start = [&](int d, int diagonal) {
    return d == 0 ? 0 : inserts(d, diagonal) ? reach(d - 1, diagonal + 1) : reach(d - 1, diagonal - 1) + 1;
  };
  for (int d = 0; d <= max_changed_lines; ++d) {
    rounds.emplace_back();
    for (int diagonal = -d; diagonal <= d; diagonal += 2) {
      int x = start(d, diagonal);
      while (x < width && x - diagonal < height && equal(x, x - diagonal))
        ++x;
      rounds.back().push_back(x);
      if (x < width || x - diagonal < height)
        continue;
      std::vector<Stretch> stretches{tail};
      for (; d >= 0; --d) {
        x = start(d, diagonal);
        if (d == 0 || reach(d, diagonal) > x)
          stretches.push_back({x, x - diagonal, reach(d, diagonal) - x});
        diagonal += d > 0 && inserts(d, diagonal) ? 1 : -1;
      }
      std::ranges::reverse(stretches);
      return stretches;
    }
  }
  return {head, tail};
}

LineMap::LineMap(std::string_view before, std::string_view after) {
  const Lines after_lines = sourceLines(withoutByteOrderMark(after));
  last_line_ = static_cast<int>(after_lines.size());
  stretches_ = equalStretches(sourceLines(withoutByteOrderMark(before)), after_lines);
  // Lines that took the place of others are those lines, edited.
  for (std::size_t index = 0; index + 1 < stretches_.size(); ++index) {
    Stretch& stretch = stretches_[index];
    const Stretch& next = stretches_[index + 1];
    stretch.lines = std::min(next.before - stretch.before, next.after - stretch.after);
  }
}

const LineMap::Stretch& LineMap::stretchAt(int offset, int Stretch::* side) const {
  return *std::prev(std::ranges::upper_bound(stretches_, std::max(offset, 0), {}, side));
}

int LineMap::forward(int line) const {
  const Stretch& stretch = stretchAt(line - 1, &Stretch::before);
  return std::clamp(stretch.after + std::min(line - 1 - stretch.before, stretch.lines) + 1, 1, last_line_);
}

bool LineMap::survives(int line) const {
  const Stretch& stretch = stretchAt(line - 1, &Stretch::before);
  return line - 1 - stretch.before < stretch.lines;
}

std::optional<int> LineMap::backward(int line) const {
  const Stretch& stretch = stretchAt(line - 1, &Stretch::after);
  const int within = line - 1 - stretch.after;
  return within < stretch.lines ? std::optional(stretch.before + within + 1) : std::nullopt;
}

} // namespace culens

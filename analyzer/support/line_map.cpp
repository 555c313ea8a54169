#include "analyzer/support/line_map.h"

#include "analyzer/support/sequence_diff.h"
#include "analyzer/support/text.h"

#include <algorithm>

namespace culens {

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

/// The first stretch starts both texts and the last ends them, though either may be empty.
std::vector<LineMap::Stretch> LineMap::equalStretches(const Lines& before, const Lines& after) {
  const auto head = std::ranges::mismatch(before, after).in1 - before.begin();
  const auto tail =
      std::mismatch(before.rbegin(), before.rend() - head, after.rbegin(), after.rend() - head).first -
      before.rbegin();
  const auto middle = [&](const Lines& lines) { return std::span(lines.begin() + head, lines.end() - tail); };

  std::vector<Stretch> stretches{{0, 0, static_cast<int>(head)}};
  Stretch next{static_cast<int>(head), static_cast<int>(head), 0};
  Edit previous = Edit::same;
  for (const Edit edit : diffSequences(middle(before), middle(after))) {
    if (edit == Edit::same && previous != Edit::same)
      stretches.push_back(next);
    stretches.back().lines += edit == Edit::same ? 1 : 0;
    next.before += edit != Edit::added ? 1 : 0;
    next.after += edit != Edit::removed ? 1 : 0;
    previous = edit;
  }
  stretches.push_back({next.before, next.after, static_cast<int>(tail)});
  return stretches;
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

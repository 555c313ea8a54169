#include "analyzer/report/text/page.h"

#include "analyzer/support/text.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

namespace culens {
namespace {

constexpr std::size_t column_gap = 2;
constexpr std::size_t comfortable_name_width = 28;
constexpr std::size_t least_name_width = 8;

bool canBeCut(const Column& column) {
  return column.kind == Column::Kind::name || column.kind == Column::Kind::path;
}

/// Zero for a column that is left out.
std::vector<std::size_t> fitColumns(const std::vector<Column>& columns, const std::vector<Row>& rows,
                                    std::size_t available) {
  std::vector<std::size_t> natural(columns.size());
  for (const Row& row : rows)
    for (std::size_t index = 0; index < row.size(); ++index)
      natural[index] = std::max(natural[index], displayWidth(row[index].text));
  const auto capped = [&](std::size_t cap) {
    std::vector<std::size_t> widths = natural;
    for (std::size_t index = 0; index < widths.size(); ++index)
      if (canBeCut(columns[index]))
        widths[index] = std::min(widths[index], cap);
    return widths;
  };
  const auto fits = [&](std::size_t cap) {
    std::size_t total = 0;
    for (const std::size_t width : capped(cap))
      total += width > 0 ? width + column_gap : 0;
    return total <= available + column_gap;
  };

  std::vector<std::size_t> order(columns.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t index) { return columns[index].expendable; });
  for (const std::size_t index : order)
    if (columns[index].expendable > 0 && !fits(comfortable_name_width))
      natural[index] = 0;
  std::size_t cap = std::min(available, std::ranges::max(natural));
  while (cap > least_name_width && !fits(cap))
    --cap;
  return capped(cap);
}

} // namespace

std::string cutToWidth(std::string_view text, std::size_t width, bool keep_end) {
  std::string whole = printable(text);
  if (displayWidth(whole) <= width)
    return whole;
  const auto continues = [&](std::size_t at) {
    return at < whole.size() && (static_cast<unsigned char>(whole[at]) & 0xc0U) == 0x80U;
  };
  std::size_t size = std::min(whole.size(), 4 * width);
  const auto start = [&] { return keep_end ? whole.size() - size : 0; };
  while (size > 0 && (continues(start()) || continues(start() + size) ||
                      displayWidth(std::string_view(whole).substr(start(), size)) >= width))
    --size;
  return keep_end ? "…" + whole.substr(start()) : whole.substr(0, size) + "…";
}

void Page::line(const std::vector<Span>& spans) {
  constexpr std::array codes{"", "1", "2", "32", "36", "33", "1;31"};
  for (const Span& span : spans) {
    const bool colored = terminal_.color && span.tone != Tone::plain && !span.text.empty();
    if (colored)
      text_.append("\x1b[").append(codes.at(static_cast<std::size_t>(span.tone))).append("m");
    text_.append(printable(span.text)).append(colored ? "\x1b[0m" : "");
  }
  while (text_.ends_with(' '))
    text_.pop_back();
  text_ += '\n';
}

void Page::paragraph(const Span& span, std::size_t indent) {
  std::string current;
  const auto flush = [&] { line({std::string(indent, ' '), {std::exchange(current, ""), span.tone}}); };
  const std::string text = printable(span.text);
  for (const std::string_view word : split(text, ' ')) {
    if (!current.empty() && indent + displayWidth(current) + 1 + displayWidth(word) > terminal_.width)
      flush();
    current.append(current.empty() ? "" : " ").append(word);
  }
  flush();
}

void Page::gap() {
  if (!text_.empty() && !text_.ends_with("\n\n"))
    text_ += '\n';
}

void Page::heading(const std::string& text) {
  gap();
  line({{text, Tone::strong}});
}

void Page::table(std::vector<Column> columns, std::vector<Row> rows) {
  if (std::ranges::any_of(columns, [](const Column& column) { return !column.heading.empty(); })) {
    Row& headings = *rows.emplace(rows.begin());
    for (const Column& column : columns)
      headings.emplace_back(column.heading, Tone::faint);
  }
  for (Row& row : rows)
    for (Span& cell : row)
      cell.text = printable(cell.text);
  const std::vector<std::size_t> widths = fitColumns(columns, rows, terminal_.width);
  for (const Row& row : rows) {
    std::vector<Span> spans;
    for (std::size_t index = 0; index < row.size(); ++index) {
      if (widths[index] == 0)
        continue;
      const std::string text =
          cutToWidth(row[index].text, widths[index], columns[index].kind == Column::Kind::path);
      const std::size_t padding = widths[index] - displayWidth(text);
      const std::size_t before = columns[index].kind == Column::Kind::number ? padding : 0;
      spans.insert(
          spans.end(),
          {std::string(before, ' '), {text, row[index].tone}, std::string(padding - before + column_gap, ' ')});
    }
    line(spans);
  }
}

} // namespace culens

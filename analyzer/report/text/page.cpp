#include "analyzer/report/text/page.h"

#include "analyzer/support/text.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <numeric>
#include <set>
#include <utility>

namespace culens {
namespace {

constexpr std::size_t column_gap = 2;
constexpr std::size_t comfortable_name_width = 28;
constexpr std::size_t most_wanted_name_width = 72;
constexpr std::size_t least_name_width = 8;

bool canBeCut(const Column& column) {
  return column.kind == Column::Kind::name || column.kind == Column::Kind::path;
}

/// The width that the first column needs, so that names which differ still do when they are cut.
std::size_t widthToTellApart(const std::vector<Column>& columns, const std::vector<Row>& rows) {
  std::set<std::string_view> names;
  for (const Row& row : rows)
    if (!row.empty() && columns.front().kind == Column::Kind::name)
      names.insert(row.front().text);
  std::size_t width = 0;
  for (std::string_view previous; const std::string_view name : names) {
    const std::string_view common(name.begin(), std::ranges::mismatch(name, std::exchange(previous, name)).in1);
    // With the letter that differs, and the ellipsis.
    width = std::max(width, common.size() + 2);
  }
  return width;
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
  const std::size_t wanted =
      std::clamp(widthToTellApart(columns, rows), comfortable_name_width, most_wanted_name_width);
  for (const std::size_t index : order)
    if (columns[index].expendable > 0 && !fits(wanted))
      natural[index] = 0;
  std::size_t cap = std::min(available, std::ranges::max(natural));
  while (cap > least_name_width && !fits(cap))
    --cap;
  return capped(cap);
}

/// What stands between backquotes in culens's own sentences stays code.
std::string spanAsMarkdown(const Span& span) {
  const std::string text = printable(span.text);
  const std::vector<std::string_view> parts = split(text, '`');
  const bool has_code = parts.size() % 2 == 1 && !contains(text, "``");
  std::string result;
  for (std::size_t index = 0; has_code && index < parts.size(); ++index)
    result += index % 2 == 0 ? escapeMarkdown(parts[index]) : "`" + std::string(parts[index]) + "`";
  return has_code ? result : escapeMarkdown(text);
}

std::string emphasized(const std::string& markdown, Tone tone) {
  const bool is_bold = tone == Tone::strong || tone == Tone::warning || tone == Tone::error;
  const std::string_view words = trim(markdown);
  return is_bold && !words.empty() ? replaceAll(markdown, words, "**" + std::string(words) + "**") : markdown;
}

} // namespace

std::string escapeMarkdown(std::string_view text) {
  std::string result;
  const auto is_letter = [&](std::size_t at) {
    return at < text.size() && std::isalnum(static_cast<unsigned char>(text[at])) != 0;
  };
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    const bool within_word = c == '_' && is_letter(at - 1) && is_letter(at + 1);
    if (contains("\\`*_[]<>|~&$#!", text.substr(at, 1)) && !within_word)
      result += '\\';
    result += c;
    // No escape stops GitHub from notifying @name or linking #1; a word joiner does.
    if (c == '@' || c == '#')
      result += "\u2060";
  }
  return result;
}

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
  if (terminal_.markdown) {
    std::string markdown;
    for (const Span& span : spans)
      markdown += emphasized(spanAsMarkdown(span), span.tone);
    // Four blanks in front would make it code, and two behind keep the next line apart.
    text_.append(trim(markdown)).append("  \n");
    return;
  }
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
  if (terminal_.markdown) {
    line({span});
    return;
  }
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
  if (terminal_.markdown)
    text_ += "### " + spanAsMarkdown(text) + "\n\n";
  else
    line({{text, Tone::strong}});
}

void Page::preformatted(const std::function<void(Page&)>& write) {
  if (!terminal_.markdown) {
    write(*this);
    return;
  }
  Page plain({.width = terminal_.width});
  write(plain);
  const std::string fence = fenceAround(plain.text(), 3);
  gap();
  text_ += fence + "\n" + plain.text() + fence + "\n\n";
}

void Page::markdownTable(const std::vector<Column>& columns, const std::vector<Row>& rows) {
  gap();
  std::string rule;
  for (const Column& column : columns) {
    text_ += "| " + escapeMarkdown(printable(column.heading)) + " ";
    rule += column.kind == Column::Kind::number ? "| --: " : "| :-- ";
  }
  text_ += "|\n" + rule + "|\n";
  for (const Row& row : rows) {
    for (const Span& cell : row)
      text_ += "| " + emphasized(escapeMarkdown(printable(cell.text)), cell.tone) + " ";
    text_ += "|\n";
  }
  gap();
}

void Page::table(std::vector<Column> columns, std::vector<Row> rows) {
  if (terminal_.markdown) {
    markdownTable(columns, rows);
    return;
  }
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

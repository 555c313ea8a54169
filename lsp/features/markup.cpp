#include "lsp/features/markup.h"

#include "analyzer/support/text.h"

#include <algorithm>

namespace culens::lsp {

std::string Markup::code(std::string_view text) const {
  std::string safe = printable(text);
  if (!markdown_ || safe.empty())
    return safe;
  const std::string fence = fenceAround(safe, 1);
  const char* margin = fence.size() > 1 ? " " : "";
  return fence + margin + safe + margin + fence;
}

void Markup::paragraph(const std::string& text) {
  if (!text.empty())
    text_ += (text_.empty() ? "" : "\n\n") + text;
}

void Markup::table(std::vector<Cells> rows) {
  // Terminal editors show the source of a table, so its columns are lined up there too.
  std::vector<std::string> lines(rows.size());
  std::string rule;
  // With ordinary blanks, VS Code wraps the cells.
  const std::string hard_blank = "\u00a0";
  for (std::size_t column = 0; column < rows.front().size(); ++column) {
    if (std::all_of(rows.begin() + 1, rows.end(), [&](const Cells& row) { return row[column].empty(); }))
      continue;
    std::size_t width = 3;
    for (Cells& row : rows) {
      row[column] = markdown_ ? replaceAll(replaceAll(row[column], "|", "\\|"), " ", hard_blank) : row[column];
      width = std::max(width, displayWidth(row[column]));
    }
    for (std::size_t index = 0; index < rows.size(); ++index) {
      const std::string& cell = rows[index][column];
      lines[index] +=
          (markdown_ ? "| " : "") + cell + std::string(width - displayWidth(cell), ' ') + (markdown_ ? " " : "  ");
    }
    rule += "|:" + std::string(width + 1, '-');
  }
  if (markdown_)
    lines.insert(lines.begin() + 1, rule);
  for (std::string& line : lines)
    if (markdown_)
      line += '|';
    else
      line.resize(line.find_last_not_of(' ') + 1);
  paragraph(join(lines, "\n"));
}

void Markup::block(const std::string& language, const std::vector<std::string>& lines) {
  std::vector<std::string> safe;
  std::ranges::transform(lines, std::back_inserter(safe), printable);
  const std::string text = join(safe, "\n");
  const std::string fence = fenceAround(text, 3);
  paragraph(markdown_ ? fence + language + "\n" + text + "\n" + fence : text);
}

} // namespace culens::lsp

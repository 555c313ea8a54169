#pragma once

// A report as plain values, so that the terminal, Markdown and HTML tell the same story. Nothing here is markup.

#include "analyzer/report/text/page.h"

#include <optional>

namespace culens {

struct Phrase {
  std::string text;
  Tone tone = Tone::plain;
  bool is_code = false; ///< A name, path or flag.
};
using Sentence = std::vector<Phrase>;

/// A sentence with others under it.
struct OutlineItem {
  Sentence lead;
  std::vector<Sentence> details;
};

/// It has items, rows or the lines of a diff: its entries, worst first.
struct OutlineSection {
  Sentence title;
  std::size_t open = 0; ///< So many entries show before the rest is folded away.
  std::vector<OutlineItem> items;
  std::vector<Column> columns;
  std::vector<std::vector<Sentence>> rows;
  std::vector<std::string> diff; ///< Each starts with a blank, `+`, `-` or `@`.

  [[nodiscard]] std::size_t size() const { return items.size() + rows.size() + diff.size(); }
};

struct ReportOutline {
  bool passes = false;
  std::string verdict;
  std::vector<Sentence> summary;
  std::vector<OutlineSection> sections;
};

/// The first `shown` items or rows, or the whole diff.
void writeEntries(Page& page, const OutlineSection& section, std::size_t shown);
/// With `limit`, each section shows that many entries in place of its open ones.
[[nodiscard]] std::string outlineText(const ReportOutline& outline, std::optional<std::size_t> limit,
                                      Terminal terminal);
/// Short enough for a comment on GitHub: the tails are cut until it is.
[[nodiscard]] std::string outlineMarkdown(const ReportOutline& outline);
/// One file that loads nothing.
[[nodiscard]] std::string outlineHtml(const ReportOutline& outline);

[[nodiscard]] Tone toneOfDiffLine(std::string_view line);
/// As text or as an attribute's value, in XML and HTML.
[[nodiscard]] std::string escapeMarkup(std::string_view text);

} // namespace culens

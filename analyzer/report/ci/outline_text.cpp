#include "analyzer/report/ci/outline.h"

#include <fmt/format.h>

#include <algorithm>

#include "analyzer/report/text/phrases.h"

namespace culens {
namespace {

/// In the tone of its first phrase. A command within advice is quoted.
Span spanOf(const Sentence& sentence) {
  Span span("", sentence.empty() ? Tone::plain : sentence.front().tone);
  for (const Phrase& phrase : sentence)
    span.text += phrase.is_code && phrase.tone == Tone::faint ? "`" + phrase.text + "`" : phrase.text;
  return span;
}

void writeItem(Page& page, const OutlineItem& item) {
  std::vector<Span> lead;
  for (const Phrase& phrase : item.lead)
    lead.emplace_back(phrase.text, phrase.tone);
  page.line(lead);
  for (const Sentence& detail : item.details)
    page.paragraph(spanOf(detail), 2);
}

void writeSection(Page& page, const OutlineSection& section, std::size_t shown) {
  const std::string title = spanOf(section.title).text;
  if (shown == 0) {
    page.gap();
    page.line({{fmt::format("{}: {}; --all lists them.", title, section.size()), Tone::faint}});
    return;
  }
  page.heading(title);
  writeEntries(page, section, shown);
}

} // namespace

void writeEntries(Page& page, const OutlineSection& section, std::size_t shown) {
  for (std::size_t index = 0; index < std::min(shown, section.items.size()); ++index)
    writeItem(page, section.items[index]);
  std::vector<Row> rows(std::min(shown, section.rows.size()));
  for (std::size_t index = 0; index < rows.size(); ++index)
    std::ranges::transform(section.rows[index], std::back_inserter(rows[index]), spanOf);
  if (!rows.empty())
    page.table(section.columns, std::move(rows));
  for (const std::string& line : section.diff)
    page.line({{line, toneOfDiffLine(line)}});
  if (section.diff.empty())
    writeRest(page, section.size(), shown);
}

Tone toneOfDiffLine(std::string_view line) {
  if (line.starts_with('@'))
    return Tone::notice;
  return line.starts_with('+') ? Tone::good : line.starts_with('-') ? Tone::error : Tone::plain;
}

std::string outlineText(const ReportOutline& outline, std::optional<std::size_t> limit, Terminal terminal) {
  Page page(terminal);
  for (const OutlineSection& section : outline.sections)
    writeSection(page, section, limit.value_or(section.diff.empty() ? section.open : 1));
  // A terminal, and the log of a CI job, are read from the end.
  page.gap();
  for (const Sentence& sentence : outline.summary)
    page.paragraph(spanOf(sentence));
  page.paragraph({outline.verdict, outline.passes ? Tone::good : Tone::error});
  return page.text();
}

} // namespace culens

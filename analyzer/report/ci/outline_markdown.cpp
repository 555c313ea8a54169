#include "analyzer/report/ci/outline.h"
#include "analyzer/support/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace culens {
namespace {

/// GitHub refuses a comment of more than 65,536 characters. The rest is room for a marker and a link.
constexpr std::size_t max_bytes = 64'000;
constexpr std::size_t most_entries = 1024;
constexpr std::size_t widest_phrase = 600;

std::string markdownOf(const Sentence& sentence, bool in_table = false) {
  std::string result;
  for (const Phrase& phrase : sentence) {
    const std::string text = cutToWidth(phrase.text, widest_phrase);
    if (phrase.is_code && !text.empty()) {
      const std::string fence = fenceAround(text, 1);
      const char* padding = contains(text, "`") ? " " : "";
      result += fmt::format("{0}{1}{2}{1}{0}", fence, padding, in_table ? replaceAll(text, "|", "\\|") : text);
    } else if ((phrase.tone == Tone::error || phrase.tone == Tone::strong) && !text.empty() &&
               trim(text) == text) {
      result += "**" + escapeMarkdown(text) + "**";
    } else {
      result += escapeMarkdown(text);
    }
  }
  return result;
}

/// A summary is HTML, in which Markdown does not count.
std::string summaryOf(const Sentence& sentence) {
  std::string html;
  for (const Phrase& phrase : sentence)
    html += fmt::format(fmt::runtime(phrase.is_code ? "<code>{}</code>" : "{}"),
                        escapeMarkup(cutToWidth(phrase.text, widest_phrase)));
  return html;
}

std::string markdownEntriesOf(const OutlineSection& section, std::size_t first, std::size_t end) {
  std::string text;
  if (!section.diff.empty()) {
    for (std::size_t index = first; index < end; ++index)
      text += cutToWidth(section.diff[index], widest_phrase) + "\n";
    return fmt::format("{0}diff\n{1}{0}\n", fenceAround(text, 3), text);
  }
  if (!section.rows.empty()) {
    std::string rule;
    for (const Column& column : section.columns) {
      text += "| " + column.heading + " ";
      rule += column.kind == Column::Kind::number ? "| --: " : "| :-- ";
    }
    text += "|\n" + rule + "|\n";
  }
  for (std::size_t index = first; index < end; ++index) {
    if (section.rows.empty()) {
      text += "- " + markdownOf(section.items[index].lead) + "\n";
      for (const Sentence& detail : section.items[index].details)
        text += "  <br>" + markdownOf(detail) + "\n";
      continue;
    }
    for (std::size_t column = 0; column < section.columns.size(); ++column) {
      const std::string cell = markdownOf(section.rows[index][column], true);
      // "58 → 79" is not to be broken over lines.
      text += "| " +
              (section.columns[column].kind == Column::Kind::number ? replaceAll(cell, " ", "\u00a0") : cell) +
              " ";
    }
    text += "|\n";
  }
  return text;
}

std::string sectionOf(const OutlineSection& section, std::size_t most) {
  const std::size_t end = std::min(section.size(), most);
  const std::size_t open = std::min(section.open, end);
  const std::string rest =
      end < section.size() ? fmt::format("\n… and {} more, in the HTML and JSON reports.\n", section.size() - end)
                           : "";
  std::string text;
  if (open > 0)
    text = fmt::format("\n### {}\n\n{}", markdownOf(section.title), markdownEntriesOf(section, 0, open));
  if (open == end)
    return text + rest;
  const std::string summary = open > 0 ? fmt::format("{} more", section.size() - open)
                              : section.diff.empty()
                                  ? fmt::format("{} ({})", summaryOf(section.title), section.size())
                                  : summaryOf(section.title);
  return fmt::format("{}\n<details><summary>{}</summary>\n\n{}{}\n</details>\n", text, summary,
                     markdownEntriesOf(section, open, end), rest);
}

} // namespace

std::string outlineMarkdown(const ReportOutline& outline) {
  constexpr std::string_view cut = "\nThe rest is in the HTML and JSON reports.\n";
  std::string top =
      fmt::format("## {} culens: {}\n", outline.passes ? "✅" : "❌", escapeMarkdown(outline.verdict));
  for (const Sentence& sentence : outline.summary)
    top += "\n" + markdownOf(sentence) + "\n";
  constexpr std::size_t fewest_entries = 8;
  for (std::size_t most = most_entries;; most = most * 3 / 4) {
    std::string text = top;
    auto section = outline.sections.begin();
    for (; section != outline.sections.end(); ++section) {
      const std::string more = sectionOf(*section, most);
      if (text.size() + more.size() + cut.size() > max_bytes)
        break;
      text += more;
    }
    if (section == outline.sections.end())
      return text;
    if (most <= fewest_entries)
      return text.append(cut);
  }
}

} // namespace culens

#include "analyzer/report/ci/outline.h"
#include "analyzer/support/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace culens {
namespace {

constexpr std::string_view page_start = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; --text: #1f2328; --faint: #59636e; --back: #fff; --panel: #f4f6f8; --rule: #d5dbe1;
  --error: #c4202c; --warning: #8a5c00; --good: #17753a; --notice: #0b62c4; }
@media (prefers-color-scheme: dark) { :root { --text: #e6edf3; --faint: #9aa4af; --back: #0f1318; --panel: #1a2028;
  --rule: #343c46; --error: #ff7b72; --warning: #e3b341; --good: #56d364; --notice: #6cb2ff; } }
body { font: 15px/1.5 system-ui, sans-serif; color: var(--text); background: var(--back); max-width: 90rem;
  margin: 0 auto; padding: 1.5rem; }
header { border-left: 6px solid var(--good); background: var(--panel); padding: .75rem 1.25rem; border-radius: 4px; }
header.fail { border-color: var(--error); }
h1 { font-size: 1.4rem; margin: 0 0 .25rem; }
h2 { font-size: 1.1rem; margin: 1.75rem 0 .5rem; }
p { margin: .2rem 0; }
code, pre { font: .88em/1.45 ui-monospace, monospace; overflow-wrap: anywhere; }
pre { background: var(--panel); padding: .75rem; overflow-x: auto; }
ul { padding-left: 1.25rem; margin: .5rem 0; }
li { margin-bottom: .6rem; }
summary { cursor: pointer; margin-top: 1rem; font-weight: 600; }
.table { overflow-x: auto; }
table { border-collapse: collapse; width: 100%; }
th, td { text-align: left; padding: .3rem .6rem; border-bottom: 1px solid var(--rule); vertical-align: baseline; }
th { color: var(--faint); font-weight: 600; white-space: nowrap; }
td:first-child { min-width: 14rem; }
tbody tr:hover { background: var(--panel); }
.number { text-align: right; white-space: nowrap; font-variant-numeric: tabular-nums; }
.strong, .error { font-weight: 600; }
.faint { color: var(--faint); } .good { color: var(--good); } .notice { color: var(--notice); }
.warning { color: var(--warning); } .error { color: var(--error); }
pre .error { font-weight: inherit; }
</style>
)";

std::string htmlOf(const Sentence& sentence) {
  constexpr std::array tones{"", "strong", "faint", "good", "notice", "warning", "error"};
  std::string html;
  for (const Phrase& phrase : sentence) {
    const std::string text =
        phrase.is_code ? "<code>" + escapeMarkup(phrase.text) + "</code>" : escapeMarkup(phrase.text);
    html += phrase.tone == Tone::plain ? text
                                       : fmt::format(R"(<span class="{}">{}</span>)",
                                                     tones.at(static_cast<std::size_t>(phrase.tone)), text);
  }
  return html;
}

std::string tableOf(const OutlineSection& section, std::size_t first, std::size_t end) {
  const auto cell = [&](const char* tag, std::size_t column, const std::string& html) {
    return fmt::format("<{0}{1}>{2}</{0}>", tag,
                       section.columns[column].kind == Column::Kind::number ? R"( class="number")" : "", html);
  };
  std::string html = R"(<div class="table"><table><thead><tr>)";
  for (std::size_t column = 0; column < section.columns.size(); ++column)
    html += cell("th", column, escapeMarkup(section.columns[column].heading));
  html += "</tr></thead><tbody>\n";
  for (std::size_t index = first; index < end; ++index) {
    html += "<tr>";
    for (std::size_t column = 0; column < section.columns.size(); ++column)
      html += cell("td", column, htmlOf(section.rows[index][column]));
    html += "</tr>\n";
  }
  return html + "</tbody></table></div>\n";
}

std::string entriesOf(const OutlineSection& section, std::size_t first, std::size_t end) {
  if (!section.rows.empty())
    return tableOf(section, first, end);
  std::string html;
  for (std::size_t index = first; index < end; ++index) {
    if (section.items.empty()) {
      const std::string& line = section.diff[index];
      html += htmlOf({{line, toneOfDiffLine(line)}}) + "\n";
      continue;
    }
    html += "<li>" + htmlOf(section.items[index].lead);
    for (const Sentence& detail : section.items[index].details)
      html += "<p>" + htmlOf(detail) + "</p>";
    html += "</li>\n";
  }
  return section.items.empty() ? "<pre>" + html + "</pre>\n" : "<ul>\n" + html + "</ul>\n";
}

} // namespace

std::string escapeMarkup(std::string_view text) {
  std::string result = printable(text);
  // The last two are valid UTF-8, and no characters of XML.
  for (const auto& [from, to] :
       {std::pair("&", "&amp;"), std::pair("<", "&lt;"), std::pair(">", "&gt;"), std::pair("\"", "&quot;"),
        std::pair("\xef\xbf\xbe", "?"), std::pair("\xef\xbf\xbf", "?")})
    result = replaceAll(result, from, to);
  return result;
}

std::string outlineHtml(const ReportOutline& outline) {
  std::string html =
      fmt::format("{0}<title>culens: {1}</title>\n</head>\n<body>\n<header class=\"{2}\"><h1>culens: {1}</h1>\n",
                  page_start, escapeMarkup(outline.verdict), outline.passes ? "pass" : "fail");
  for (const Sentence& sentence : outline.summary)
    html += "<p>" + htmlOf(sentence) + "</p>\n";
  html += "</header>\n<main>\n";
  for (const OutlineSection& section : outline.sections) {
    const std::size_t open = std::min(section.open, section.size());
    if (open > 0)
      html += fmt::format("<h2>{}</h2>\n{}", htmlOf(section.title), entriesOf(section, 0, open));
    if (open < section.size())
      html += fmt::format("<details><summary>{}</summary>\n{}</details>\n",
                          open > 0 ? fmt::format("{} more", section.size() - open)
                                   : htmlOf(section.title) +
                                         (section.diff.empty() ? fmt::format(" ({})", section.size()) : ""),
                          entriesOf(section, open, section.size()));
  }
  return html + "</main>\n</body>\n</html>\n";
}

} // namespace culens

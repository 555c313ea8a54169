#include "analyzer/trials/source_text.h"

#include "analyzer/support/text.h"

#include <algorithm>
#include <ranges>

namespace culens {
namespace {

bool endsStatement(Symbol symbol) { return symbol == ";"_s || symbol == "{"_s || symbol == "}"_s; }

} // namespace

SourceText::SourceText(std::string name, std::string content)
    : file(std::move(name)), text(std::move(content)), tokens_([](const std::string&) { return false; }) {
  tokens_.replace(text, 0);
  for (auto at = text.find('\n'); at != std::string::npos; at = text.find('\n', at + 1))
    line_starts_.push_back(at + 1);
}

std::size_t SourceText::offsetOf(TokenIndex at) const {
  return at < tokens_.size() ? tokens_.all()[at].offset : text.size();
}

int SourceText::lineAt(std::size_t offset) const {
  return static_cast<int>(std::ranges::upper_bound(line_starts_, offset) - line_starts_.begin());
}

std::vector<TokenIndex> SourceText::occurrences(std::string_view name) const {
  std::vector<TokenIndex> found;
  const Symbol symbol = tokens_.find(name);
  for (TokenIndex at = 0; symbol != 0 && at < tokens_.size(); ++at)
    if (tokens_[at] == symbol)
      found.push_back(at);
  return found;
}

TokenIndex SourceText::firstOn(std::int64_t line) const {
  const auto after =
      std::ranges::partition_point(tokens_.all(), [&](const Token& token) { return lineAt(token.offset) < line; });
  return static_cast<TokenIndex>(after - tokens_.all().begin());
}

TokenIndex SourceText::startOfStatement(TokenIndex at) const {
  while (at > 0 && !endsStatement(tokens_[at - 1]) && !tokens_.isPragma(tokens_[at - 1]))
    --at;
  return at;
}

std::optional<TokenIndex> SourceText::enclosingBrace(TokenIndex at) const {
  for (int depth = 0; at-- > 0;)
    if (tokens_[at] == "}"_s)
      ++depth;
    else if (tokens_[at] == "{"_s && depth-- == 0)
      return at;
  return std::nullopt;
}

TokenIndex SourceText::endOfItem(TokenIndex at, bool in_angles) const {
  for (int angles = 0; at < tokens_.size();) {
    const Symbol symbol = tokens_[at];
    // People write a comparison with blanks.
    angles += symbol == "<"_s && isName(at - 1) && !tokens_.hasBlankBefore(at) ? 1 : 0;
    if (symbol == ">"_s || symbol == ">>"_s) {
      angles -= symbol == ">"_s ? 1 : 2;
      if (angles < 0 && in_angles)
        return at;
      angles = std::max(angles, 0);
    }
    if ((symbol == ","_s && angles == 0) || symbol == ";"_s || symbol == ")"_s || symbol == "]"_s ||
        symbol == "}"_s)
      return at;
    at = symbol == "("_s || symbol == "["_s || symbol == "{"_s ? afterGroup(at) : at + 1;
  }
  return at;
}

std::vector<TokenRange> SourceText::itemsInAngles(TokenIndex open) const {
  std::vector<TokenRange> items;
  for (TokenIndex at = open; at == open || tokens_[at] == ","_s;) {
    const TokenRange item{at + 1, endOfItem(at + 1, true)};
    if (!item.empty())
      items.push_back(item);
    at = item.end;
  }
  return items;
}

SourceSpan SourceText::spanOf(TokenRange range) const {
  SourceSpan span{file, offsetOf(range.begin), offsetOf(range.end - 1) + word(range.end - 1).size(),
                  lineOf(range.begin)};
  // Of the `>>` in `a<b<1>>`, the first half belongs to the argument.
  if (tokens_[range.end] == ">>"_s)
    span.end = offsetOf(range.end) + 1;
  return span;
}

std::string_view SourceText::textOf(const SourceSpan& span) const {
  return std::string_view(text).substr(span.begin, span.end - span.begin);
}

std::vector<SourceSpan> SourceText::macroValues(std::string_view name) const {
  std::vector<SourceSpan> values;
  for (std::string_view line : splitLines(withoutByteOrderMark(text))) {
    const auto take = [&](std::string_view word) {
      line = trim(line);
      return consumePrefix(line, word);
    };
    if (!take("#") || !take("define") || !take(name) || line.find_first_of(" \t") != 0 || line.ends_with('\\'))
      continue;
    line = trim(line.substr(0, std::min(line.find("//"), line.find("/*"))));
    const auto begin = static_cast<std::size_t>(line.data() - text.data());
    if (!line.empty())
      values.push_back({file, begin, begin + line.size(), lineAt(begin)});
  }
  return values;
}

std::map<std::string, std::string> withReplacements(const SourceFiles& files,
                                                    const std::map<SourceSpan, std::string>& edits) {
  std::map<std::string, std::string> texts;
  for (const auto& [span, replacement] : std::views::reverse(edits)) {
    const SourceText& source = files.at(span.file);
    const auto breaks = static_cast<std::size_t>(std::ranges::count(source.textOf(span), '\n'));
    texts.try_emplace(span.file, source.text)
        .first->second.replace(span.begin, span.end - span.begin, replacement + std::string(breaks, '\n'));
  }
  return texts;
}

} // namespace culens

#include "analyzer/formats/preprocessed.h"

#include "analyzer/support/text.h"

#include <llvm/ADT/StringExtras.h>

namespace culens {
namespace {

bool isCommentOrBlank(std::string_view line) {
  line = trim(line);
  return line.empty() || line.starts_with("//") || line.starts_with("/*") || line.starts_with("* ") ||
         line.starts_with("*/");
}

/// The rule names at the start of `text`: a list with commas, which any reason may follow.
std::vector<std::string> leadingRules(std::string_view text) {
  std::vector<std::string> rules;
  llvm::StringRef rest = text;
  do {
    rest = rest.ltrim();
    const llvm::StringRef rule = rest.take_while([](char c) { return llvm::isAlnum(c) || c == '-'; });
    rest = rest.drop_front(rule.size()).ltrim();
    if (!rule.empty() && llvm::isAlpha(rule.front()))
      rules.push_back(rule.lower());
  } while (rest.consume_front(","));
  return rules.empty() ? std::vector<std::string>{"*"} : rules;
}

} // namespace

std::optional<LineMarker> parseLineMarker(std::string_view line) {
  if (!consumePrefix(line, "# "))
    return std::nullopt;
  const auto number = consumeInteger(line);
  auto file = consumePrefix(line, " ") ? consumeQuoted(line) : std::nullopt;
  if (!number || !file)
    return std::nullopt;
  // Flag 3 alone also marks a system macro's expansion in a user's file; only with flag 1 does it class the file.
  return LineMarker{std::move(*file), *number, line.starts_with(" 1 3")};
}

std::map<std::string, bool> includedFiles(std::string_view preprocessed) {
  std::map<std::string, bool> files;
  for (const std::string_view line : splitLines(preprocessed))
    if (const auto marker = parseLineMarker(line);
        marker && !marker->file.starts_with('<') && !marker->file.ends_with('/'))
      files[marker->file] |= marker->enters_system_header;
  return files;
}

std::set<HeaderName> namedHeaders(std::string_view source) {
  constexpr std::string_view keyword = "include";
  std::set<HeaderName> names;
  for (auto at = source.find(keyword); at != std::string_view::npos; at = source.find(keyword, at + 1)) {
    llvm::StringRef rest = llvm::StringRef(source).drop_front(at + keyword.size()).take_front(4096);
    rest.consume_front("_next");
    rest = rest.ltrim(" \t(");
    const bool quoted = rest.consume_front("\"");
    if (!quoted && !rest.consume_front("<"))
      continue;
    const auto end = rest.find_first_of(quoted ? "\"\n" : ">\n");
    if (end != llvm::StringRef::npos && end > 0 && rest[end] != '\n')
      names.insert({rest.take_front(end).str(), quoted});
  }
  return names;
}

std::vector<Suppression> findSuppressions(const std::string& file, std::string_view source) {
  constexpr std::string_view marker = "culens:";
  std::vector<Suppression> suppressions;
  if (!contains(source, marker))
    return suppressions;
  // The compilers also take a CR alone for the end of a line.
  const std::string text = replaceAll(replaceAll(withoutByteOrderMark(source), "\r\n", "\n"), "\r", "\n");
  const std::vector<std::string_view> lines = splitLines(text);
  for (std::size_t index = 0; index < lines.size(); ++index) {
    const std::string_view line = lines[index];
    const auto at = line.find(marker, std::min(line.find("//"), line.find("/*")));
    if (at == std::string_view::npos)
      continue;
    std::string_view rest = trim(line.substr(at + marker.size()));
    if (!consumePrefix(rest, "ignore") || (!rest.empty() && llvm::isAlnum(rest.front())))
      continue;
    std::size_t last = index;
    if (isCommentOrBlank(line)) {
      while (last + 1 < lines.size() && isCommentOrBlank(lines[last]))
        ++last;
      // A kernel's name often stands a few lines into its declaration, after `template` and the attributes.
      while (last + 1 < lines.size() && lines[last].find_first_of(";{}") == std::string_view::npos)
        ++last;
    }
    for (std::string& rule : leadingRules(rest))
      suppressions.push_back({std::move(rule), file, static_cast<int>(index + 1), static_cast<int>(last + 1)});
  }
  return suppressions;
}

} // namespace culens

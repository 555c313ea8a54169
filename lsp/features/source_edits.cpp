#include "lsp/features/source_edits.h"

#include "analyzer/support/text.h"

#include <algorithm>

namespace culens::lsp {
namespace {

constexpr std::size_t none = std::string_view::npos;

/// The end of the comment or literal that starts at `at`; `at` itself if none does.
std::size_t skipOpaque(std::string_view code, std::size_t at) {
  const std::string_view rest = code.substr(at);
  if (rest.starts_with("//"))
    return std::min(code.find('\n', at), code.size());
  if (rest.starts_with("/*"))
    return std::min(code.find("*/", at + 2), code.size() - 2) + 2;
  // An apostrophe after a digit is part of a number.
  if (code[at] != '"' && (code[at] != '\'' || (at > 0 && isIdentifierByte(code[at - 1]))))
    return at;
  std::size_t end = at + 1;
  while (end < code.size() && code[end] != code[at] && code[end] != '\n')
    end += code[end] == '\\' ? 2 : 1;
  return std::min(end + 1, code.size());
}

/// The text with blanks for comments and literals, so that offsets stay the same.
std::string codeOnly(std::string_view text) {
  std::string code(text);
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t end = skipOpaque(text, at);
    code.replace(at, end - at, end - at, ' ');
    at = std::max(end, at + 1);
  }
  return code;
}

std::size_t endOfArguments(std::string_view code, std::size_t from) {
  int depth = 0;
  for (std::size_t at = code.find('(', from); at < code.size(); ++at) {
    depth += code[at] == '(' ? 1 : code[at] == ')' ? -1 : 0;
    if (depth == 0)
      return at + 1;
  }
  return none;
}

bool isInDefine(std::string_view code, std::size_t at) {
  std::size_t start = code.rfind('\n', at) + 1;
  while (start > 1 && trim(code.substr(0, start)).ends_with('\\'))
    start = code.rfind('\n', start - 2) + 1;
  return trim(code.substr(start, at - start)).starts_with('#');
}

} // namespace

TextEdit silencingEdit(const Text& text, int line, const std::string& rule) {
  // A line of its own in the middle of a macro would end the macro.
  if (line > 0 && text.line(line - 1).ends_with('\\')) {
    const Position start = text.rangeOfLine(line).start;
    return {{start, start}, "/* culens: ignore " + rule + " */ "};
  }
  const std::string_view own = text.line(line);
  const std::string indentation(own.substr(0, own.find_first_not_of(" \t")));
  return {{{line, 0}, {line, 0}}, indentation + "// culens: ignore " + rule + std::string(text.lineEnding())};
}

AttributeEdits attributeEdits(const Text& text, Position name, const std::string& attribute) {
  const std::string_view content = *text.content();
  const std::string code = codeOnly(content.substr(0, text.offsetOf(name)));
  const std::size_t start = code.find_last_of(";{}") + 1;
  const auto find_outside_macros = [&](std::string_view word, std::size_t from) {
    std::size_t at = code.find(word, from);
    while (at != none && isInDefine(code, at))
      at = code.find(word, at + 1);
    return at;
  };
  AttributeEdits found;
  const std::size_t global = find_outside_macros("__global__", start);
  if (global == none)
    return found;
  // Each branch of an #if may have bounds of its own, and the tuner replaced whichever was taken.
  for (const std::string_view keyword : {"__launch_bounds__", "__maxnreg__"})
    for (std::size_t at = find_outside_macros(keyword, start); at != none;
         at = find_outside_macros(keyword, at + 1)) {
      const std::size_t end = endOfArguments(code, at);
      if (end == none)
        return {};
      found.edits.push_back({text.rangeOf(content.substr(at, end - at)), attribute});
    }
  found.replaces = !found.edits.empty();
  if (!found.replaces) {
    // Before the qualifiers of a name such as `blas::gemm`.
    std::size_t at = code.size();
    while (at > global && (isIdentifierByte(code[at - 1]) || code[at - 1] == ':'))
      --at;
    found.edits.push_back({text.rangeOf(content.substr(at, 0)), attribute + " "});
  }
  return found;
}

} // namespace culens::lsp

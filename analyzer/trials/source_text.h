#pragma once

// One of the user's files as tokens, before preprocessing. It serves to find the place of an edit. A compiler then
// checks the edit, so text that is not understood gives an error and no wrong figure.

#include "analyzer/slicer/declaration_reader.h"

#include <map>
#include <optional>

namespace culens {

/// Some bytes of a file.
struct SourceSpan {
  std::string file;
  std::size_t begin = 0;
  std::size_t end = 0;
  int line = 0;

  auto operator<=>(const SourceSpan&) const = default;
};

class SourceText {
public:
  SourceText(std::string name, std::string content);

  [[nodiscard]] Symbol operator[](TokenIndex at) const { return tokens_[at]; }
  [[nodiscard]] std::string_view word(TokenIndex at) const { return tokens_.spelling(tokens_[at]); }
  [[nodiscard]] bool isName(TokenIndex at) const { return tokens_.isName(tokens_[at]); }
  [[nodiscard]] std::vector<TokenIndex> occurrences(std::string_view name) const;
  [[nodiscard]] int lineOf(TokenIndex at) const { return lineAt(offsetOf(at)); }
  /// The first token that is not above the line.
  [[nodiscard]] TokenIndex firstOn(std::int64_t line) const;

  /// The token after the last `;`, `{` or `}` before this one.
  [[nodiscard]] TokenIndex startOfStatement(TokenIndex at) const;
  /// The `{` that the token stands in.
  [[nodiscard]] std::optional<TokenIndex> enclosingBrace(TokenIndex at) const;
  [[nodiscard]] TokenIndex afterGroup(TokenIndex open) const {
    return DeclarationReader(tokens_).afterGroup(open);
  }
  /// The next `,`, `;` or closing bracket that is in no bracket. With `in_angles`, a `>` counts as one.
  [[nodiscard]] TokenIndex endOfItem(TokenIndex at, bool in_angles) const;
  /// The template parameters or arguments after the `<`.
  [[nodiscard]] std::vector<TokenRange> itemsInAngles(TokenIndex open) const;

  [[nodiscard]] SourceSpan spanOf(TokenRange range) const;
  [[nodiscard]] std::string_view textOf(const SourceSpan& span) const;
  /// The values of each `#define NAME VALUE` that fits on its line.
  [[nodiscard]] std::vector<SourceSpan> macroValues(std::string_view name) const;

  const std::string file;
  const std::string text;

private:
  [[nodiscard]] std::size_t offsetOf(TokenIndex at) const;
  [[nodiscard]] int lineAt(std::size_t offset) const;

  Tokens tokens_;
  std::vector<std::size_t> line_starts_{0};
};

/// By their names in results.
using SourceFiles = std::map<std::string, SourceText>;

/// The new texts of the files that change. No line moves.
[[nodiscard]] std::map<std::string, std::string> withReplacements(const SourceFiles& files,
                                                                  const std::map<SourceSpan, std::string>& edits);

} // namespace culens

#pragma once

#include <string>
#include <vector>

namespace culens::lsp {

/// Builds a hover's text, in Markdown or for a client without it. Users' text goes through `code` or `block`, and
/// so stays text.
class Markup {
public:
  using Cells = std::vector<std::string>;

  explicit Markup(bool markdown) : markdown_(markdown) {}

  [[nodiscard]] std::string code(std::string_view text) const;
  [[nodiscard]] std::string strong(const std::string& text) const { return markdown_ ? "**" + text + "**" : text; }

  void paragraph(const std::string& text);
  /// The first row is the heading. A column that is empty below it is left out.
  void table(std::vector<Cells> rows);
  void block(const std::string& language, const std::vector<std::string>& lines);

  [[nodiscard]] const std::string& text() const { return text_; }

private:
  bool markdown_;
  std::string text_;
};

} // namespace culens::lsp

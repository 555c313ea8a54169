#pragma once

// Text for a terminal, or the same as Markdown. Users' text that goes through here stays text in both.

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace culens {

struct Terminal {
  std::size_t width = 120;
  bool color = false;
  bool markdown = false; ///< It is a page that shows Markdown, as a pull request does.
};

enum class Tone : std::uint8_t { plain, strong, faint, good, notice, warning, error };

struct Span {
  // NOLINTBEGIN(google-explicit-constructor): any text is a span.
  Span(std::string words = "", Tone how = Tone::plain) : text(std::move(words)), tone(how) {}
  Span(const char* words, Tone how = Tone::plain) : text(words), tone(how) {}
  // NOLINTEND(google-explicit-constructor)

  std::string text;
  Tone tone;
};

struct Column {
  /// `name` and `path` are cut where the terminal is narrow: one at its end, the other at its start.
  enum class Kind : std::uint8_t { number, word, name, path };

  std::string heading;
  Kind kind = Kind::number;
  int expendable = 0; ///< Where even cut columns do not fit, those with the highest go first. 0 stays.
};

using Row = std::vector<Span>;

class Page {
public:
  explicit Page(Terminal terminal) : terminal_(terminal) {}

  /// Not wrapped.
  void line(const std::vector<Span>& spans);
  /// Wrapped at blanks; every line starts with `indent` blanks.
  void paragraph(const Span& span, std::size_t indent = 0);
  /// An empty line, unless there is one or the page is empty.
  void gap();
  void heading(const std::string& text);
  void table(std::vector<Column> columns, std::vector<Row> rows);
  /// For lines whose columns have to stay aligned. In Markdown they are a block of code.
  void preformatted(const std::function<void(Page&)>& write);

  [[nodiscard]] const std::string& text() const { return text_; }

private:
  void markdownTable(const std::vector<Column>& columns, const std::vector<Row>& rows);

  Terminal terminal_;
  std::string text_;
};

[[nodiscard]] std::string escapeMarkdown(std::string_view text);
/// Printable, and no wider than `width`; an ellipsis marks the cut.
[[nodiscard]] std::string cutToWidth(std::string_view text, std::size_t width, bool keep_end = false);

} // namespace culens

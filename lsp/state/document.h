#pragma once

#include "analyzer/support/line_map.h"
#include "analyzer/support/overlay.h"

namespace culens::lsp {

/// What the client counts columns in.
enum class Encoding : std::uint8_t { utf8, utf16 };

/// As the protocol has it: both start at 0, and the column is in the client's encoding.
struct Position {
  int line = 0;
  int character = 0;
  auto operator<=>(const Position&) const = default;
};

struct Range {
  Position start;
  Position end;
  auto operator<=>(const Range&) const = default;
};

struct TextEdit {
  Range range;
  std::string text;
};

/// A text with its lines. All conversion between bytes and the client's columns is here.
class Text {
public:
  Text(Overlay::Text content, Encoding encoding);

  [[nodiscard]] const Overlay::Text& content() const { return content_; }
  [[nodiscard]] int lineCount() const { return static_cast<int>(lines_.size()); }
  /// Without its ending. A number past either end means the nearest line.
  [[nodiscard]] std::string_view line(int number) const;
  [[nodiscard]] std::string_view lineEnding() const;

  /// A column past the line's end means that end, and a line past the last the end of the text.
  [[nodiscard]] std::size_t offsetOf(Position position) const;
  /// `part` has to point into the content.
  [[nodiscard]] Range rangeOf(std::string_view part) const;
  /// The line without its indentation and trailing blanks.
  [[nodiscard]] Range rangeOfLine(int number) const;
  /// The identifier's first place on the line, from byte `from` on.
  [[nodiscard]] std::optional<std::string_view> findWord(int number, std::string_view word,
                                                         std::size_t from = 0) const;

  [[nodiscard]] Text edited(const TextEdit& edit) const;
  /// Where the lines of an earlier state of this file are now.
  [[nodiscard]] const LineMap& linesFrom(const Overlay::Text& earlier) const;

private:
  [[nodiscard]] Position positionOf(const char* place) const;

  Overlay::Text content_;
  Encoding encoding_;
  std::vector<std::string_view> lines_;
  mutable std::map<Overlay::Text, LineMap> line_maps_;
};

[[nodiscard]] bool isIdentifierByte(char byte);

struct Document {
  std::string uri;
  fs::path file; ///< With links resolved.
  std::string language;
  std::int64_t version = 0;
  Text text;
};

} // namespace culens::lsp

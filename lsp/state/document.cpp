#include "lsp/state/document.h"

#include "analyzer/support/text.h"

#include <algorithm>

namespace culens::lsp {
namespace {

/// The UTF-16 code units of the character that starts with this byte; none for a byte that continues one.
int utf16Units(char byte) {
  const auto value = static_cast<unsigned char>(byte);
  return value >= 0xf0 ? 2 : (value & 0xc0) == 0x80 ? 0 : 1;
}

} // namespace

bool isIdentifierByte(char byte) {
  const auto value = static_cast<unsigned char>(byte);
  return std::isalnum(value) != 0 || byte == '_' || value >= 0x80;
}

Text::Text(Overlay::Text content, Encoding encoding)
    : content_(std::move(content)), encoding_(encoding), lines_(sourceLines(*content_)) {}

std::string_view Text::line(int number) const {
  return lines_[static_cast<std::size_t>(std::clamp(number, 0, lineCount() - 1))];
}

std::string_view Text::lineEnding() const {
  return lineCount() > 1 ? std::string_view(lines_[0].end(), lines_[1].begin()) : "\n";
}

std::size_t Text::offsetOf(Position position) const {
  if (position.line >= lineCount())
    return content_->size();
  const std::string_view text = line(position.line);
  std::size_t at = 0;
  // It never stops inside a character.
  for (int column = 0; at < text.size() && (column < position.character || utf16Units(text[at]) == 0); ++at)
    column += encoding_ == Encoding::utf8 ? 1 : utf16Units(text[at]);
  return static_cast<std::size_t>(text.data() - content_->data()) + at;
}

Position Text::positionOf(const char* place) const {
  const auto found =
      std::prev(std::ranges::upper_bound(lines_, place, {}, [](std::string_view text) { return text.begin(); }));
  Position position{static_cast<int>(found - lines_.begin())};
  for (const char byte : std::string_view(found->begin(), std::min(place, found->end())))
    position.character += encoding_ == Encoding::utf8 ? 1 : utf16Units(byte);
  return position;
}

Range Text::rangeOf(std::string_view part) const { return {positionOf(part.begin()), positionOf(part.end())}; }

Range Text::rangeOfLine(int number) const {
  const std::string_view code = trim(line(number));
  return rangeOf(code.empty() ? line(number) : code);
}

std::optional<std::string_view> Text::findWord(int number, std::string_view word, std::size_t from) const {
  const std::string_view text = line(number);
  for (auto at = text.find(word, from); !word.empty() && at != std::string_view::npos;
       at = text.find(word, at + 1))
    if ((at == 0 || !isIdentifierByte(text[at - 1])) &&
        (at + word.size() == text.size() || !isIdentifierByte(text[at + word.size()])))
      return text.substr(at, word.size());
  return std::nullopt;
}

Text Text::edited(const TextEdit& edit) const {
  const auto [start, end] = std::minmax({offsetOf(edit.range.start), offsetOf(edit.range.end)});
  return {std::make_shared<std::string>(std::string(*content_).replace(start, end - start, edit.text)), encoding_};
}

const LineMap& Text::linesFrom(const Overlay::Text& earlier) const {
  if (const auto known = line_maps_.find(earlier); known != line_maps_.end())
    return known->second;
  std::erase_if(line_maps_, [](const auto& entry) { return entry.first.use_count() == 1; });
  return line_maps_.try_emplace(earlier, *earlier, *content_).first->second;
}

} // namespace culens::lsp

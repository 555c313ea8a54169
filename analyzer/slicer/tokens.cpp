#include "analyzer/slicer/tokens.h"

#include "analyzer/support/error.h"
#include "analyzer/support/text.h"

#include <clang/Lex/Lexer.h>

#include <cstring>

namespace culens {
namespace {

/// Calls `receive(offset, spelling, is_identifier)` for each token from `start` on. A directive is one token.
template <class Receiver>
void lex(const std::string& text, std::size_t start, const Receiver& receive) {
  clang::LangOptions language;
  language.CPlusPlus = language.CPlusPlus11 = language.CPlusPlus14 = language.CPlusPlus17 = true;
  language.CPlusPlus20 = language.LineComment = language.RawStringLiterals = language.DollarIdents = true;
  clang::Lexer lexer({}, language, text.data(), text.data() + start, text.data() + text.size());
  clang::Token token;
  for (lexer.LexFromRawLexer(token); token.isNot(clang::tok::eof); lexer.LexFromRawLexer(token)) {
    std::size_t end = lexer.getCurrentBufferOffset();
    const std::size_t offset = end - token.getLength();
    if (token.is(clang::tok::hash)) {
      end = std::min(text.find('\n', offset), text.size());
      lexer.seek(static_cast<unsigned>(end), false);
    }
    receive(offset, std::string_view(text).substr(offset, end - offset), token.is(clang::tok::raw_identifier));
  }
}

std::size_t commonPrefix(std::string_view left, std::string_view right) {
  constexpr std::size_t block = 4096;
  const std::size_t size = std::min(left.size(), right.size());
  std::size_t same = 0;
  while (same + block <= size && std::memcmp(left.data() + same, right.data() + same, block) == 0)
    same += block;
  while (same < size && left[same] == right[same])
    ++same;
  return same;
}

} // namespace

Tokens::Tokens(std::function<bool(const std::string&)> is_library) : is_library_(std::move(is_library)) {
  for (const std::string_view spelling : fixed_spellings)
    intern(spelling, false);
}

Symbol Tokens::intern(std::string_view spelling, bool is_name) {
  const auto [entry, is_new] = symbols_.try_emplace(spelling, static_cast<Symbol>(spellings_.size()));
  if (is_new) {
    spellings_.emplace_back(entry->first());
    is_name_.push_back(is_name);
  }
  return entry->second;
}

TokenIndex Tokens::sharedWith(std::string_view text) const {
  const auto after = std::ranges::lower_bound(tokens_, commonPrefix(text_, text), {}, &Token::offset);
  // The last that starts in the common text may go on differently.
  return static_cast<TokenIndex>(std::max<std::ptrdiff_t>(after - tokens_.begin() - 1, 0));
}

void Tokens::addMarker(std::string_view line, std::size_t end) {
  line.remove_prefix(1);
  const auto number = consumeInteger(line);
  const auto close = line.rfind('"');
  if (!number || close == std::string_view::npos)
    return;
  std::string_view quoted = trim(line.substr(0, close + 1));
  const std::string_view flags = line.substr(close + 1);
  const auto [entry, is_new] = file_numbers_.try_emplace(quoted, files_.size());
  if (is_new) {
    File& file = files_.emplace_back(std::string(quoted));
    file.library = flags.starts_with(" 1 3") || is_library_(consumeQuoted(quoted).value_or(""));
  }
  markers_.push_back({static_cast<std::uint32_t>(end + 1), static_cast<std::uint32_t>(*number), entry->second,
                      contains(flags, "3")});
}

void Tokens::replace(std::string text, TokenIndex shared) {
  if (text.size() > INT32_MAX)
    throw Error("the preprocessed text is over 2 GiB");
  const std::size_t start = shared > 0 ? endOf(shared - 1) : 0;
  text_ = std::move(text);
  tokens_.resize(shared);
  while (markers_.back().offset > start)
    markers_.pop_back();
  lex(text_, start, [&](std::size_t offset, std::string_view spelling, bool is_identifier) {
    if (spelling.starts_with('#') && !spelling.starts_with("#pragma"))
      addMarker(spelling, offset + spelling.size());
    else
      tokens_.push_back({static_cast<std::uint32_t>(offset), intern(spelling, is_identifier)});
  });
}

std::vector<Token> Tokens::read(const std::string& other) const {
  std::vector<Token> tokens;
  lex(other, 0, [&](std::size_t, std::string_view spelling, bool) { tokens.push_back({0, find(spelling)}); });
  return tokens;
}

const Tokens::Marker& Tokens::markerOf(TokenIndex index) const {
  return *std::prev(std::ranges::upper_bound(markers_, tokens_[index].offset, {}, &Marker::offset));
}

void Tokens::write(TokenIndex begin, TokenIndex end, std::string& out) const {
  const Marker& marker = markerOf(begin);
  const std::uint32_t offset = tokens_[begin].offset;
  const auto lines = std::count(text_.begin() + marker.offset, text_.begin() + offset, '\n');
  out += fmt::format("# {} {}{}\n{}\n", marker.line + lines, files_[marker.file].quoted_name,
                     marker.system ? " 3" : "", std::string_view(text_).substr(offset, endOf(end - 1) - offset));
}

} // namespace culens

#pragma once

// Preprocessed text as tokens. Equal spellings share a number, which stays the same when the text is replaced.

#include <llvm/ADT/StringMap.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace culens {

using Symbol = std::uint32_t;
using TokenIndex = std::uint32_t;

/// The spellings that have their number at compile time: punctuation, then keywords. The first is the text's end.
// clang-format off
inline constexpr auto fixed_spellings = std::to_array<std::string_view>({
    "", "(", ")", "[", "]", "{", "}", "<", ">", "<<", ">>", "<=>", ";", ",", ":", "::", "=", ".", "->", "...", "*",
    "&", "&&", "||", "~",
    "__asm", "__asm__", "__attribute", "__attribute__", "__declspec", "__extension__", "__inline", "__inline__",
    "__restrict", "__restrict__", "__typeof", "__typeof__", "__decltype", "alignas", "asm", "auto", "bool", "case",
    "catch", "char", "class", "concept", "const", "const_cast", "consteval", "constexpr", "decltype", "delete",
    "double", "dynamic_cast", "else", "enum", "explicit", "extern", "float", "for", "friend", "inline", "int", "long",
    "mutable", "namespace", "new", "noexcept", "operator", "private", "protected", "public", "reinterpret_cast",
    "requires", "return", "short", "signed", "sizeof", "static", "static_assert", "static_cast", "struct",
    "template", "throw", "try", "typedef", "typename", "typeof", "union", "unsigned", "using", "virtual", "void",
    "volatile"});
// clang-format on

consteval Symbol operator""_s(const char* text, std::size_t size) {
  Symbol symbol = 0;
  while (fixed_spellings.at(symbol) != std::string_view(text, size))
    ++symbol;
  return symbol;
}

struct Token {
  std::uint32_t offset = 0;
  Symbol symbol = 0;
};

class Tokens {
public:
  /// `is_library` tells the headers that are not the user's though no marker calls them system headers.
  explicit Tokens(std::function<bool(const std::string&)> is_library);

  /// How many tokens `text` starts with that are those of the present text.
  [[nodiscard]] TokenIndex sharedWith(std::string_view text) const;
  /// Keeps the first `shared` tokens, and reads the rest from `text`.
  void replace(std::string text, TokenIndex shared);
  /// The symbols of another text. A spelling that this one never had is the empty symbol.
  [[nodiscard]] std::vector<Token> read(const std::string& other) const;

  [[nodiscard]] const std::vector<Token>& all() const { return tokens_; }
  [[nodiscard]] TokenIndex size() const { return static_cast<TokenIndex>(tokens_.size()); }
  [[nodiscard]] Symbol operator[](TokenIndex index) const { return index < size() ? tokens_[index].symbol : 0; }
  [[nodiscard]] std::size_t symbolCount() const { return spellings_.size(); }
  [[nodiscard]] Symbol find(std::string_view spelling) const { return symbols_.lookup(spelling); }
  [[nodiscard]] std::string_view spelling(Symbol symbol) const { return spellings_[symbol]; }
  /// An identifier that is no keyword.
  [[nodiscard]] bool isName(Symbol symbol) const { return is_name_[symbol]; }
  /// A whole `#pragma` line is one token.
  [[nodiscard]] bool isPragma(Symbol symbol) const { return spelling(symbol).starts_with('#'); }
  [[nodiscard]] bool hasBlankBefore(TokenIndex index) const { return tokens_[index].offset > endOf(index - 1); }
  [[nodiscard]] bool inLibrary(TokenIndex index) const { return files_[markerOf(index).file].library; }

  /// Appends the text of these tokens, under a line marker that says where they stand.
  void write(TokenIndex begin, TokenIndex end, std::string& out) const;

private:
  struct File {
    std::string quoted_name;
    bool library = false;
  };
  struct Marker {
    std::uint32_t offset = 0; ///< Of the line after it.
    std::uint32_t line = 1;
    std::uint32_t file = 0;
    bool system = false;
  };

  Symbol intern(std::string_view spelling, bool is_name);
  void addMarker(std::string_view line, std::size_t end);
  [[nodiscard]] const Marker& markerOf(TokenIndex index) const;
  [[nodiscard]] std::size_t endOf(TokenIndex index) const {
    return tokens_[index].offset + spelling(tokens_[index].symbol).size();
  }

  std::function<bool(const std::string&)> is_library_;
  std::string text_;
  std::vector<Token> tokens_;
  std::vector<Marker> markers_{{}};
  std::vector<File> files_{{"\"\""}};
  llvm::StringMap<std::uint32_t> file_numbers_;
  llvm::StringMap<Symbol> symbols_;
  std::vector<std::string_view> spellings_;
  std::vector<bool> is_name_;
};

} // namespace culens

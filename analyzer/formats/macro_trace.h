#pragma once

// What a preprocessor prints with `-dD -dI`: the text, and between its lines each definition and inclusion. With
// that, one file can be preprocessed again without reading any other.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace culens {

struct MacroTrace {
  struct Span {
    std::size_t begin = 0;
    std::size_t end = 0;

    [[nodiscard]] std::string_view in(std::string_view whole) const { return whole.substr(begin, end - begin); }
  };
  /// A file's own lines, from its start or an inclusion to the next inclusion that is reached, or to its end.
  struct Piece {
    Span text;
    Span macros;
    std::int64_t include_line = 0; ///< Of the `#include` that ends it.
  };
  /// One reading of a file.
  struct Visit {
    std::string file;
    bool system = false;
    std::vector<Piece> pieces;
  };

  std::string text;          ///< As plain `-E` prints it.
  std::string macros;        ///< All `#define` and `#undef` lines of the files, in order.
  std::vector<Visit> visits; ///< The first is of the main file.
};

[[nodiscard]] MacroTrace parseMacroTrace(std::string_view output);

/// An `#include` with a header's name, whether or not it is reached.
struct IncludeLine {
  std::int64_t line = 0;
  MacroTrace::Span header; ///< With its quotes or brackets.
};

[[nodiscard]] std::vector<IncludeLine> findIncludeLines(std::string_view source);

/// Whether two preprocessed texts differ at most in white space and line markers.
[[nodiscard]] bool isSameCode(std::string_view left, std::string_view right);

} // namespace culens

#pragma once

#include "analyzer/formats/preprocessed.h"

namespace culens {

/// How a file's text can reach other files, whether or not the preprocessor gets to those lines.
struct HeaderUses {
  /// Those in `#include` and `__has_include`, and what looks like a header's name in any other directive.
  std::set<HeaderName> names;
  bool computes_name = false;  ///< It has an `#include MACRO`.
  bool tests_computed = false; ///< It has a `__has_include(MACRO)`.
  bool embeds = false;         ///< It has an `#embed`, whose file no line marker names.
};

[[nodiscard]] HeaderUses findHeaderUses(std::string_view source);

/// Adds each `"NAME"` and `<NAME>` of the text that could be a file's name.
void addHeaderLikeNames(std::string_view text, std::set<HeaderName>& names);

} // namespace culens

#pragma once

// The compilers' messages and culens's findings, by the file that they are shown in.

#include "lsp/state/file_view.h"

namespace culens::lsp {

struct RelatedPlace {
  fs::path file;
  Range range;
  std::string message;
};

struct Problem {
  Range range;
  Severity severity{};
  std::string source; ///< `culens`, or the compiler's step.
  OptionalText code;
  std::string message;
  std::vector<RelatedPlace> related;
  bool is_finding = false;
};

using ProblemsByFile = std::map<fs::path, std::vector<Problem>>;

/// `open` has the text of each open file. A file that is not open gets the problems of those units that are.
[[nodiscard]] ProblemsByFile collectProblems(const std::vector<ShownUnit>& units,
                                             const std::map<fs::path, const Text*>& open, Encoding encoding);

} // namespace culens::lsp

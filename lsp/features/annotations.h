#pragma once

// The figures that stand in the text: code lenses and inlay hints.

#include "lsp/state/file_view.h"

namespace culens::lsp {

struct Lens {
  Range range;
  std::string title;
  OptionalText arch;
};

struct Hint {
  Position position;
  std::string label;
};

[[nodiscard]] std::vector<Lens> lensesOf(const FileView& view);
/// `for_lenses` adds what the lenses say, for a client that has none.
[[nodiscard]] std::vector<Hint> hintsOf(const FileView& view, const Range& range, bool for_lenses);

} // namespace culens::lsp

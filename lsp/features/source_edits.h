#pragma once

// The edits that code actions make.

#include "lsp/state/document.h"

namespace culens::lsp {

/// A `culens: ignore` comment for the rule at this line.
[[nodiscard]] TextEdit silencingEdit(const Text& text, int line, const std::string& rule);

struct AttributeEdits {
  std::vector<TextEdit> edits;
  bool replaces = false; ///< The kernel had launch bounds or a register cap.
};

/// Gives the kernel whose name starts at `name` this attribute, in place of its own launch bounds and register
/// cap. No edits if no `__global__` stands before the name, as when a macro defines the kernel.
[[nodiscard]] AttributeEdits attributeEdits(const Text& text, Position name, const std::string& attribute);

} // namespace culens::lsp

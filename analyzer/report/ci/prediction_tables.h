#pragma once

// What a comparison's report says about predictions.

#include "analyzer/compare/comparison.h"
#include "analyzer/report/ci/outline.h"

namespace culens {

/// "4-byte shared load on line 21 1× → 32× its ideal cost".
[[nodiscard]] std::string accessChangeText(const AccessChange& access);

/// A row for each access that got worse, or for each that got better. With `merge`, instantiations share a row.
void fillAccessTable(OutlineSection& section, const std::vector<KernelChange>& changes, bool worse, bool merge);

/// An item for each kernel whose hot loop has other instructions.
void fillHotLoops(OutlineSection& section, const std::vector<KernelChange>& changes, bool merge);

} // namespace culens

#pragma once

#include "analyzer/compare/comparison.h"
#include "analyzer/report/ci/outline.h"

namespace culens {

/// A row for each change, in their order, with a column for each figure that any of them moved. With `merge`,
/// instantiations of a template whose rows would say the same but for their size share one.
void fillChangeTable(OutlineSection& section, const std::vector<const KernelChange*>& changes, bool merge);

/// A sentence for each of the few templates and architectures that changed the most, with the range of each
/// figure.
[[nodiscard]] std::vector<Sentence> headlinesOf(const std::vector<KernelChange>& changes);

/// "58 → 79", or "58".
[[nodiscard]] std::string fromTo(const std::string& base, const std::string& head);
[[nodiscard]] std::string_view codeClassText(CodeClass code);

} // namespace culens

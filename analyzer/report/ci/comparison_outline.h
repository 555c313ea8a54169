#pragma once

#include "analyzer/report/ci/outline.h"
#include "analyzer/report/json/comparison_json.h"

namespace culens {

/// With `merge`, instantiations that changed alike share a row.
[[nodiscard]] ReportOutline comparisonOutline(const Comparison& comparison, const Verdict& verdict,
                                              const CodeDiffs& diffs, bool merge);

/// Sentences that name the two runs, and say why they were chosen.
[[nodiscard]] std::vector<std::string> whichRuns(const Comparison& comparison);

/// "sm_80, sm_90; 3 kernels, the worst shown". Empty for a breach of the whole run.
[[nodiscard]] std::string extentText(const Breach& breach);

} // namespace culens

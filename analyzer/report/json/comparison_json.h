#pragma once

#include "analyzer/compare/verdict.h"

#include <map>

namespace culens {

/// The code diffs that were asked for, by the change that each is of.
using CodeDiffs = std::map<const KernelChange*, CodeDiff>;

inline constexpr int comparison_format_version = 1;

/// What `diff` and `check` print; schema/comparison.schema.json describes it.
[[nodiscard]] std::string comparisonJson(const Comparison& comparison, const Verdict& verdict,
                                         const CodeDiffs& diffs = {});
/// One element of its `changes`.
[[nodiscard]] std::string changeJson(const KernelChange& change, const CodeDiff* diff = nullptr);
[[nodiscard]] std::string codeDiffJson(const CodeDiff& diff);

} // namespace culens

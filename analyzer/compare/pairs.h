#pragma once

// The parts of a comparison that start from what was paired.

#include "analyzer/compare/compare.h"

namespace culens {

/// Either may be null.
using ResultPair = std::pair<const KernelResult*, const KernelResult*>;
using UnitPair = std::pair<const Unit*, const Unit*>;

/// Fills in `code` for those with two measured sides.
void classifyChanges(std::vector<KernelChange>& changes, CodeSource& base_code, CodeSource& head_code);
[[nodiscard]] std::vector<SpillLine> gainedSpillLines(const KernelChange& change, CodeSource& base_code,
                                                      CodeSource& head_code);

void compareFindings(const std::vector<ResultPair>& pairs, Comparison& comparison);
void compareSizes(const std::vector<UnitPair>& units, Comparison& comparison);
void compareCosts(const std::vector<UnitPair>& units, const std::vector<ResultPair>& pairs,
                  const CostHistory& history, Comparison& comparison);

} // namespace culens

#pragma once

// Adds the sites up by source line.

#include "analyzer/formats/listing.h"
#include "analyzer/predict/survey.h"

namespace culens::predict {

struct LineAccess {
  Access access;
  std::vector<std::size_t> sites;

  [[nodiscard]] double sum(const Counts& counts, Counts::OfSite what) const;
};

/// In the order of their lines. Those of a line's accesses that depend on data are kept apart from the others.
/// `known_basis` is for those that get a cost.
[[nodiscard]] std::vector<LineAccess> accessesByLine(const Program& program, const ConcreteLaunch& launch,
                                                     const Survey& survey, Basis known_basis,
                                                     const IsUserFile& is_user_file);

[[nodiscard]] std::vector<InstructionCost> instructionCosts(const Program& program, const Counts& counts,
                                                            const std::vector<LineAccess>& accesses);

/// The user's line of an instruction, or else the outermost one. Null if it has none.
[[nodiscard]] const SourceLine* lineOf(const sass::Code& code, int instruction, const IsUserFile& is_user_file);

/// Whether a cost is far enough above its ideal to look for the reason.
[[nodiscard]] inline bool isCostly(double cost, double ideal) { return ideal > 0 && cost >= 1.5 * ideal; }

} // namespace culens::predict

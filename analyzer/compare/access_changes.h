#pragma once

// Compares the predicted memory accesses of a kernel. Lines move and a baseline file has none, so the accesses are
// paired by what they do.

#include "analyzer/compare/comparison.h"

namespace culens {

/// An access's cost as a multiple of its ideal. It is 1 for null, and for an access without a cost.
[[nodiscard]] double costRatioOf(const Access* access);

/// Why the accesses of a change with two sides cannot be compared. Completes "because ...".
[[nodiscard]] std::optional<std::string_view> whyAccessesNotCompared(const KernelChange& change);

/// Those that got worse come first, the heaviest of them first. They must be comparable.
[[nodiscard]] std::vector<AccessChange> compareAccesses(const KernelChange& change);

/// Whether the head has more accesses whose addresses are data, and so have no cost, than the base.
[[nodiscard]] bool lostSightOfAccesses(const KernelChange& change);

/// By the access changes that matter. One that is worse outweighs any that are better.
[[nodiscard]] Effect effectOfAccesses(const KernelChange& change);

/// Whether both sides have a prediction, and the instructions of their hot loops differ.
[[nodiscard]] bool hotLoopChanged(const KernelChange& change);

} // namespace culens

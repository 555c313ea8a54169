#pragma once

// What a run cannot know of itself: whether it is still the project, and whether it is all of it.

#include "analyzer/compare/comparison.h"
#include "analyzer/project/project.h"

namespace culens {

/// Holds the head against the checkout. `is_latest` says that the user did not name it, and so takes it for the
/// project as it is now.
[[nodiscard]] Circumstances circumstancesOf(const Comparison& comparison, const Project& project, bool is_latest);

} // namespace culens

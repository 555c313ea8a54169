#pragma once

// Steps that need not run again, because the same program has had the same arguments and inputs before.

#include "analyzer/compile/compilation.h"

namespace culens {

/// Whether a script stands in for one of the toolkit's programs. There is no telling what that starts or reads.
[[nodiscard]] bool runsOpaqueTool(const Compilation& compilation, const PlannedStep& step);
[[nodiscard]] bool isCacheable(const Compilation& compilation, const PlannedStep& step);
/// A digest of all that decides the step's outputs. Its inputs have to be in the folder.
[[nodiscard]] Digest stepKey(const Compilation& compilation, const PlannedStep& step);
/// Writes the outputs of the step with that key into the folder. Absent if the cache does not have them
/// intact.
[[nodiscard]] std::optional<StepResult> restoreStep(Compilation& compilation, const Digest& key);
/// Queues the outputs of a step that has run for the store.
[[nodiscard]] CachedStep cacheEntryOf(Compilation& compilation, const PlannedStep& step, const Digest& key,
                                      const StepResult& result);

} // namespace culens

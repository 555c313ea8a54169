#pragma once

// Fixes for bank conflicts that are proven: each padding is compiled, and its launch predicted again.

#include "analyzer/compile/compilation.h"
#include "analyzer/model/settings.h"
#include "analyzer/model/tuning.h"

namespace culens {

[[nodiscard]] bool hasCostlyConflict(const Prediction& prediction);

/// A fix for each costly conflict in the kernel's prediction, which is for these inputs. `ptx` is as for a
/// `TrialCompiler`. Throws if the kernel cannot be compiled again.
[[nodiscard]] ConflictFixes fixConflicts(CompileContext& context, Invocation invocation,
                                         const KernelResult& kernel, std::string_view ptx,
                                         const LaunchInputs& inputs, const Settings& settings);

} // namespace culens

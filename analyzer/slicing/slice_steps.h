#pragma once

// Gives a target's own cicc and ptxas a slice in place of the unit.

#include "analyzer/compile/compilation.h"
#include "analyzer/slicer/slicer.h"
#include "analyzer/slicing/slice_order.h"

#include <set>

namespace culens {

/// The step that makes what the target's cicc reads.
[[nodiscard]] int preprocessIndexOf(const Plan& plan, const PlannedTarget& target);
[[nodiscard]] const PlannedStep& preprocessStepOf(const Plan& plan, const PlannedTarget& target);

/// Tells a slicer the toolkit's headers.
[[nodiscard]] std::function<bool(const std::string&)> toolkitFilesOf(const Compilation& compilation);

/// Runs cicc and then ptxas, if the target has one, on the text, and leaves their results in the compilation.
/// Returns the first error.
OptionalText compileText(Compilation& compilation, const PlannedTarget& target, std::string_view text,
                         bool warnings, const ProcessLimits& limits);

struct SliceOutcome {
  std::string text;
  OptionalText error;
};

/// The same for a slice, which also fails if its figures are in doubt. `overloaded` learns the kernels that can
/// only be named with their parameters.
SliceOutcome compileSlice(Compilation& compilation, const PlannedTarget& target, const Slicer& slicer,
                          const SliceOrder& order, std::set<std::string>& overloaded, const ProcessLimits& limits);

[[nodiscard]] std::string firstErrorText(const std::string& log, const std::string& otherwise);

} // namespace culens

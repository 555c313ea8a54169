#pragma once

#include "analyzer/compare/code_diff.h"
#include "analyzer/compare/code_source.h"

namespace culens {

/// What a kernel of relocatable code calls outside its own unit.
struct CalledCode {
  Code code;
  OptionalText missing; ///< A function whose code is in no unit of the run, or "a function pointer".
};

/// Follows the calls in the PTX from unit to unit. Empty for a kernel that was compiled as a whole program.
[[nodiscard]] CalledCode codeInOtherUnits(const KernelResult& result, const Run& run, CodeForm form,
                                          CodeSource& source);

} // namespace culens

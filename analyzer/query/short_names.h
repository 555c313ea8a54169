#pragma once

// Names for people. A long name becomes the user's alias or the kernel's own name, with only the template
// arguments that tell it from the others in the run: `flash_fwd<kHeadDim=128, Is_causal=true>`.

#include "analyzer/model/assessment.h"

namespace culens {

/// Sets `short_name` where the name without its parameters is long, or is also another kernel's.
void giveShortNames(std::vector<KernelResult>& kernels);

/// Whether the pattern is a name of that form which fits the kernel, in whatever run it was made.
[[nodiscard]] bool matchesShortName(std::string_view pattern, const Kernel& kernel);

} // namespace culens

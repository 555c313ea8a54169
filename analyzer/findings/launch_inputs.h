#pragma once

// The launch that a kernel's prediction rests on.

#include "analyzer/model/assessment.h"
#include "analyzer/model/prediction.h"
#include "analyzer/model/settings.h"

namespace culens {

/// The launch in the source that the kernel's occupancy is stated for; null if there is none.
[[nodiscard]] const Launch* statedLaunchOf(const KernelResult& result);

/// That launch, with every parameter of the kernel. A `[[launch]]` beats its grid and its arguments, and gives the
/// block and the shared memory where the source does not, as for occupancy. A configured argument that the kernel
/// does not have or cannot take is left out, since one pattern can match many kernels.
[[nodiscard]] LaunchInputs launchInputsOf(const KernelResult& result, const Settings& settings);

/// Gives the parameter of that name a value that a person wrote: a number, `true` or `false`, or for a pointer
/// `null` or its distance in bytes from an aligned address. Returns what is wrong if that cannot be done.
[[nodiscard]] OptionalText setArgument(LaunchInputs& inputs, std::string_view name, std::string_view value);
/// The value as a person would write it. The argument must have one.
[[nodiscard]] std::string argumentText(const KernelArgument& argument);
/// The kernel's parameters, with the values that are constant in the launch, which may be null.
[[nodiscard]] std::vector<KernelArgument> argumentsOf(const KernelResult& result, const Launch* launch);

} // namespace culens

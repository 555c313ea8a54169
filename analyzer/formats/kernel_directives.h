#pragma once

// What a kernel's PTX says about how it has to be launched.

#include "analyzer/formats/ptx.h"

namespace culens {

/// The module's `extern __shared__` arrays, whose size the launch gives.
[[nodiscard]] std::vector<std::string_view> dynamicSharedArrays(std::string_view ptx);

/// Sets the kernel's cluster, the registers of its roles, and whether it uses one of `dynamic_arrays`.
void readLaunchDirectives(const PtxModule& module, const PtxFunction& function,
                          const std::vector<std::string_view>& dynamic_arrays, Kernel& kernel);

} // namespace culens

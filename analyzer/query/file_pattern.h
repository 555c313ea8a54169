#pragma once

// The `file` of a launch, a budget or a waiver in culens.toml.

#include "analyzer/model/assessment.h"

namespace culens {

/// `*` is any text, and a folder stands for all that is in it.
[[nodiscard]] bool matchesPath(std::string_view pattern, std::string_view path);

/// Whether the pattern matches the kernel's unit, or the file that defines it.
[[nodiscard]] bool isKernelOfPath(std::string_view pattern, const KernelResult& result);

} // namespace culens

#pragma once

#include "analyzer/model/facts.h"

#include <string_view>

namespace culens {

/// C++ for the address of the kernel with this readable name: `&gemm<float, 64>`, or with `typed`, which tells
/// overloads apart, `(void (*)(float*))&gemm<float, 64>`. Absent if a lambda or an unnamed type is part of it.
[[nodiscard]] OptionalText kernelAddress(std::string_view name, bool typed);

} // namespace culens

#pragma once

#include "analyzer/model/facts.h"

#include <string_view>

namespace culens {

/// Reads the messages of nvcc's front end, ptxas, the other NVIDIA tools, GCC and Clang. Files are as the tool
/// spelled them, so one of ptxas's is the PTX file. `phase` and `arch` are the caller's to fill in.
[[nodiscard]] std::vector<Diagnostic> parseDiagnostics(std::string_view output);

} // namespace culens

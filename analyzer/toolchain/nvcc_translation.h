#pragma once

#include "analyzer/toolchain/compile_database.h"

namespace culens {

enum class Dialect : std::uint8_t { clang, nvrtc };

/// What an nvcc command means for device code, in Clang's or NVRTC's words.
[[nodiscard]] std::vector<std::string> translateNvccFlags(const CompileCommand& command, Dialect to);

} // namespace culens

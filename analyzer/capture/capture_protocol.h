#pragma once

// What `culens capture` tells libculens-capture.so, through the build's environment.

namespace culens {

/// The folder where the build's compiles report. It holds a link to culens, under `capture_program_name`.
inline constexpr const char* capture_variable = "CULENS_CAPTURE";
inline constexpr const char* capture_program_name = "culens";

} // namespace culens

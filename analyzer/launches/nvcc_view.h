#pragma once

// Portable code asks which compiler reads it, and has to get nvcc's answer. The toolkit's and the system's headers
// have to get Clang's, since they then use what only that compiler has.

#include "analyzer/launches/places.h"

namespace clang {
class Preprocessor;
} // namespace clang

namespace culens {

/// The request's flags for Clang, with those that `showNvccToUsers` needs.
[[nodiscard]] std::vector<std::string> flagsForClang(const SourceRequest& request);

/// Swaps the compilers' macros whenever the preprocessor enters or leaves the user's files, and tells `places` of
/// each #include.
void showNvccToUsers(clang::Preprocessor& preprocessor, Places& places);

} // namespace culens

#pragma once

// culens's own process, for when it stands in for the compiler in a build.

#include <functional>
#include <string>
#include <vector>

namespace culens {

/// Becomes the command, with culens's own files, signals and environment. Throws if it cannot be started.
[[noreturn]] void replaceProcess(std::vector<std::string> words);

/// Does the work in a copy of this process, which must have no other thread. False if the copy crashed.
bool runIsolated(const std::function<void()>& work);

/// Names the build that culens runs under: the outermost Make, Ninja or CMake above it, or else its parent.
[[nodiscard]] std::string surroundingBuild();

} // namespace culens

#pragma once

// culens's own process, for when it stands in for the compiler in a build or runs that build.

#include "analyzer/support/process.h"

#include <functional>
#include <string>
#include <vector>

namespace culens {

/// Becomes the command, with culens's own files, signals and environment. Throws if it cannot be started.
[[noreturn]] void replaceProcess(std::vector<std::string> words);

/// A command that shares culens's terminal and process group, as if the user had started it.
class ForegroundProcess {
public:
  /// Throws if it cannot be started.
  ForegroundProcess(std::vector<std::string> words, const EnvironmentChanges& environment, bool output_to_errors);
  /// Stops the command if it still runs, and waits for it.
  ~ForegroundProcess();
  ForegroundProcess(const ForegroundProcess&) = delete;
  ForegroundProcess& operator=(const ForegroundProcess&) = delete;

  /// As a shell would report it. Absent while the command runs.
  [[nodiscard]] std::optional<int> exitCode();
  void askToStop();

private:
  int pid_ = 0;
  bool asked_to_stop_ = false;
  std::optional<int> exit_code_;
};

/// Does the work in a copy of this process, which must have no other thread. False if the copy crashed.
bool runIsolated(const std::function<void()>& work);

/// Names the build that culens runs under: the outermost Make, Ninja or CMake above it, or else its parent.
[[nodiscard]] std::string surroundingBuild();

} // namespace culens

#pragma once

#include "analyzer/support/cancellation.h"

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace culens {

/// Changes to culens's own environment. An empty optional removes the variable.
using EnvironmentChanges = std::map<std::string, std::optional<std::string>>;

struct Command {
  /// The first is the program, found on the command's own PATH unless it has a slash.
  std::vector<std::string> arguments;
  std::filesystem::path directory = ".";
  EnvironmentChanges environment;
};

struct ProcessLimits {
  std::optional<std::chrono::milliseconds> timeout;
  const Cancellation* cancellation = nullptr;
  std::size_t output_bytes = std::size_t{64} << 20;
};

struct ProcessResult {
  enum class Ending : std::uint8_t { exited, signalled, not_started, timed_out, cancelled, flooded };

  Ending ending = Ending::exited;
  int code = 0; ///< The exit code, the signal, or errno for `not_started`.
  std::string output;
  std::string errors;
  double wall_ms = 0;
  double cpu_ms = 0;
  std::int64_t peak_rss_bytes = 0;

  [[nodiscard]] bool succeeded() const { return ending == Ending::exited && code == 0; }
  /// Completes "PROGRAM ...", as in "exited with code 1".
  [[nodiscard]] std::string describeEnding() const;
};

/// culens's own environment with the changes, as `NAME=VALUE`.
[[nodiscard]] std::vector<std::string> environmentWith(const EnvironmentChanges& changes);
/// The list that `exec` takes.
[[nodiscard]] std::vector<char*> pointersTo(std::vector<std::string>& strings);

/// Runs the command in a process group of its own, with no shell. Nothing of that group outlives the call.
[[nodiscard]] ProcessResult runProcess(const Command& command, const ProcessLimits& limits = {});

} // namespace culens

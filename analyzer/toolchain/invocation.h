#pragma once

// Turns the user's command into one that makes the same code and writes only into a private folder.

#include "analyzer/model/arch.h"
#include "analyzer/support/process.h"
#include "analyzer/toolchain/compile_database.h"
#include "analyzer/toolchain/nvcc_options.h"

namespace culens {

/// What compiles a unit. `ptxas` is for PTX files.
enum class Driver : std::uint8_t { nvcc, clang, nvrtc, ptxas };

struct InvocationChanges {
  std::vector<Arch> archs; ///< If any, in place of the command's own targets.
  bool line_info = true;
};

struct Invocation {
  fs::path compiler;
  fs::path directory;
  std::string source; ///< As the command spells it, since that spelling ends up in `__FILE__` and in symbols.
  std::vector<NvccOption> options;
  Driver driver = Driver::nvcc;

  /// All that decides the result, for a cache key.
  [[nodiscard]] std::vector<std::string> flags() const;
  /// Writes the options files that the command needs into `job_folder`.
  [[nodiscard]] Command commandIn(const fs::path& job_folder) const;
};

[[nodiscard]] Invocation makeInvocation(const CompileCommand& command, const InvocationChanges& changes);

/// The variables through which the environment changes a compile, beside PATH and those that hold flags.
[[nodiscard]] const std::vector<const char*>& compileEnvironmentNames();

} // namespace culens

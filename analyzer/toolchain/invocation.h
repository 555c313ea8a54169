#pragma once

// Turns the user's command into one that makes the same code and writes only into a private folder.

#include "analyzer/model/arch.h"
#include "analyzer/support/process.h"
#include "analyzer/toolchain/compile_database.h"
#include "analyzer/toolchain/nvcc_options.h"

namespace culens {

class Driver;

struct InvocationChanges {
  std::vector<Arch> archs; ///< If any, in place of the command's own targets.
  bool line_info = true;
};

struct Invocation {
  fs::path compiler;
  fs::path directory;
  std::string source; ///< As the command spells it, since that spelling ends up in `__FILE__` and in symbols.
  std::vector<NvccOption> options;
  const Driver* driver = nullptr; ///< Set by `makeInvocation`.
  /// For a wrapper of nvcc, which hands flags that it does not know to the host compiler: the flags that go past
  /// it, in NVCC_APPEND_FLAGS.
  std::optional<std::vector<std::string>> flags_past_wrapper;

  /// All that decides the result, for a cache key.
  [[nodiscard]] std::vector<std::string> flags() const;
  /// The compiler, its options and the source. Writes the options files that they need into `job_folder`.
  [[nodiscard]] std::vector<std::string> wordsIn(const fs::path& job_folder) const;
  /// Adds flags of culens's own to a whole run of the compiler in that folder, in a way that reaches it.
  void addFlags(Command& whole, const fs::path& job_folder, const std::vector<std::string>& added) const;
  /// Whether it makes code that a device link finishes.
  [[nodiscard]] bool relocatable() const;
};

/// The changes to the environment that keep any compiler's files in `job_folder`, and its messages readable.
[[nodiscard]] EnvironmentChanges jobEnvironment(const fs::path& job_folder);

/// The variables through which the environment changes what a compiler's programs do, as `NAME=VALUE` in order.
/// PATH is not among them, nor those that `Invocation::options` already holds.
[[nodiscard]] std::vector<std::string> compileEnvironment();

} // namespace culens

#pragma once

#include "analyzer/model/run.h"
#include "analyzer/toolchain/build_command.h"

namespace culens {

struct CompileDatabase {
  fs::path path;
  std::vector<CompileCommand> commands; ///< The entries that nvcc or Clang compiles as CUDA, in order.
  std::vector<SkippedFile> skipped;
};

/// Where `culens capture` leaves a build's commands, from the project's root.
inline constexpr const char* captured_commands_name = ".culens/compile_commands.json";

/// Reads a compile_commands.json or a build.ninja, given the file or its folder. For the second it starts Ninja.
[[nodiscard]] CompileDatabase readCompileDatabase(const fs::path& path);
/// `path` is where the text is from, for messages and for relative folders.
[[nodiscard]] CompileDatabase parseCompileDatabase(std::string_view text, const fs::path& path);
[[nodiscard]] std::string compileDatabaseText(const std::vector<CompileCommand>& commands);

/// The file that `readCompileDatabase` reads for a path.
[[nodiscard]] fs::path compileDatabaseAt(const fs::path& path);
/// Looks in the project's root and in its usual build folders. Captured commands win if they are newer.
[[nodiscard]] std::optional<fs::path> findCompileDatabase(const fs::path& root);

/// One unit to analyze.
struct UnitRequest {
  UnitName name;
  CompileCommand command; ///< With its compiler found.
};

} // namespace culens

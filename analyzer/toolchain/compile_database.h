#pragma once

#include "analyzer/model/run.h"
#include "analyzer/support/files.h"

namespace culens {

/// How one CUDA file is compiled.
struct CompileCommand {
  fs::path file; ///< Absolute, with links resolved.
  fs::path directory;
  std::string compiler;
  std::vector<std::string> arguments; ///< After the compiler's name.

  bool operator==(const CompileCommand&) const = default;
};

struct CompileDatabase {
  fs::path path;
  std::vector<CompileCommand> commands;  ///< The entries that nvcc or Clang compiles as CUDA, in order.
  std::vector<fs::path> other_compilers; ///< CUDA files that something else compiles.
};

/// Reads a compile_commands.json, given the file or its folder.
[[nodiscard]] CompileDatabase readCompileDatabase(const fs::path& path);
/// Looks in the project's root and in its usual build folders.
[[nodiscard]] std::optional<fs::path> findCompileDatabase(const fs::path& root);

[[nodiscard]] bool hasCudaExtension(const fs::path& file);

/// A word before the compiler, such as ccache, whose hit would replay old statistics and keep no files.
[[nodiscard]] bool isCompilerLauncher(const std::string& word);
/// Whether an nvcc command makes device code.
[[nodiscard]] bool compilesCuda(const CompileCommand& command);

/// One unit to analyze.
struct UnitRequest {
  UnitName name;
  CompileCommand command; ///< With its compiler found.
};

} // namespace culens

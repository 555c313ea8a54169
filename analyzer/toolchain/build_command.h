#pragma once

// Finds the CUDA compiles in a command as build tools write it: behind launchers, wrappers and a little shell.

#include "analyzer/support/files.h"

#include <map>

namespace culens {

/// How one CUDA file is compiled.
struct CompileCommand {
  fs::path file; ///< Absolute, with links resolved.
  fs::path directory;
  std::string compiler;
  std::vector<std::string> arguments; ///< After the compiler's name.

  bool operator==(const CompileCommand&) const = default;
};

/// A file that looks like CUDA, and whose command culens cannot take.
struct SkippedFile {
  fs::path file;
  std::string reason;
};

struct CudaCompiles {
  std::vector<CompileCommand> commands;
  std::vector<SkippedFile> skipped;
};

/// `file` is the source that a compile database names. Without it, each source among the words counts.
[[nodiscard]] CudaCompiles findCudaCompiles(const std::vector<std::string>& words, const fs::path& directory,
                                            const std::optional<fs::path>& file = {});

/// The command's object or program. Empty if it names none.
[[nodiscard]] fs::path outputOf(const CompileCommand& command);

/// Gives the command the flags that mean what these variables do, as a compile database holds no environment.
void addVariablesAsFlags(CompileCommand& command, const std::map<std::string, std::string>& variables);
/// Those that `addVariablesAsFlags` knows.
[[nodiscard]] std::vector<const char*> flagVariableNames();

/// Clang's arguments with each `@FILE` replaced by its words. Throws if one cannot be read.
[[nodiscard]] std::vector<std::string> withResponseFiles(const CompileCommand& command);

[[nodiscard]] bool hasCudaExtension(const fs::path& file);
[[nodiscard]] bool hasCxxExtension(const fs::path& file);
/// Whether the program is nvcc itself by its name, as opposed to a wrapper with a grammar of its own.
[[nodiscard]] bool isNvcc(const fs::path& program);

} // namespace culens

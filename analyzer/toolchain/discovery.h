#pragma once

// Finding the toolkit's programs.

#include "analyzer/model/facts.h"
#include "analyzer/support/files.h"
#include "analyzer/toolchain/command_runner.h"

namespace culens {

/// The folders that may hold a toolkit's programs, after PATH: CUDA_HOME and CUDA_PATH, /usr/local/cuda, and then
/// where conda, NVIDIA's wheels and the distributions put them.
[[nodiscard]] std::vector<fs::path> toolkitFolders();
/// A folder of the user's own that `toolkitFolders` covers, for a tool that the toolkit lacks.
[[nodiscard]] fs::path userToolFolder();

/// The program that a command or the user names. Throws, with the remedy, if it is not there.
[[nodiscard]] fs::path locateCompiler(const std::string& name, const fs::path& directory);
/// nvcc when nothing names one: CUDACXX, or the first on PATH or in `toolkitFolders`. Throws if there is none.
[[nodiscard]] fs::path defaultCompiler();
/// CULENS_NVDISASM if it is set; else the one beside the compiler, which fits its cubins best; else any.
[[nodiscard]] std::optional<fs::path> findNvdisasm(const fs::path& compiler);

/// The program that a script of the one line `exec /PATH "$@"` starts, as distributions put on PATH. Any other
/// file is returned as it is.
[[nodiscard]] fs::path behindForwardingScript(const fs::path& program);

/// "13.0.88". Starts the compiler.
[[nodiscard]] OptionalText toolkitVersion(const fs::path& compiler, const CommandRunner& run = runProcess);

struct HostCompiler {
  OptionalText version;
  std::optional<fs::path> back_end; ///< GCC's cc1plus, which does the work and can change while the driver stays.
};

/// Starts the host compiler to ask.
[[nodiscard]] HostCompiler describeHostCompiler(const fs::path& program, const CommandRunner& run);

/// nvcc 13's own default, for compilers that have none that it supports.
inline constexpr std::string_view default_arch = "sm_75";

/// The ptxas of this compiler's toolkit, or of the one that is installed. Throws if there is none.
[[nodiscard]] fs::path locatePtxas(const fs::path& compiler);

/// The nvlink that goes with a compiler and its toolkit. Throws if there is none.
[[nodiscard]] fs::path locateNvlink(const fs::path& compiler, const fs::path& toolkit);

// NVIDIA's installer, conda and Debian lay a toolkit out differently. `toolkit` is the folder that holds bin/.
[[nodiscard]] std::vector<fs::path> toolkitIncludeFolders(const fs::path& toolkit);
[[nodiscard]] std::optional<fs::path> findToolkitLibrary(const fs::path& toolkit, const std::string& name);
[[nodiscard]] fs::path toolkitOfLibrary(const fs::path& library);

} // namespace culens

#pragma once

// Where a preprocessing step looks for headers.

#include "analyzer/toolchain/nvcc_plan.h"

namespace culens {

/// What the step's words say. Folders are absolute, with their links unresolved.
struct IncludePath {
  std::vector<fs::path> given_folders;
  std::vector<fs::path> internal_folders; ///< Those that Clang's driver chose.
  std::vector<std::string> forced_headers;
  std::vector<std::string> macros; ///< As in `NAME=VALUE`.
  /// The arguments with which a host compiler prints its own folders and macros, given the step's other flags.
  /// Empty for Clang's front end, whose words say it all.
  std::vector<std::string> question;
  /// Macros, include paths, the standard and the like, without `__CUDA_ARCH__`: how Clang is to read the source.
  std::vector<std::string> host_view;
};

[[nodiscard]] IncludePath readIncludePath(const PlannedStep& preprocess, const std::string& source,
                                          const fs::path& directory);

/// The folders in what GCC or Clang prints for `-E -v`, with those that it ignores because they are not there.
[[nodiscard]] std::vector<std::string> parseSearchList(std::string_view text);

} // namespace culens

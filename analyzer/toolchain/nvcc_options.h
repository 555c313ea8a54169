#pragma once

// nvcc's command line. Its grammar is not GCC's: `-Werror` takes a value, `-isystem=DIR` is legal, and every
// option has a long and a short spelling.

#include "analyzer/support/files.h"

namespace culens {

/// What an option means to culens. All that it does not care about is `other`, and is passed on untouched.
enum class OptionRole : std::uint8_t {
  other,
  input,       ///< A source, object or library file.
  output,      ///< -o.
  side_effect, ///< Writes into the user's tree or runs steps in its own way, and changes no code.
  mode,        ///< What to produce: -c, -cubin, -ptx and the like.
  target,      ///< -arch, -code, -gencode.
  language,
  line_info,
  device_debug,
  options_file
};

struct NvccOption {
  OptionRole role = OptionRole::other;
  std::string name; ///< The long spelling, for the options in the table.
  std::string value;
  std::vector<std::string> words;
  /// Its text in an options file, if it came from one. nvcc treats quotes there differently than on its command
  /// line, so such an option has to go back into a file to keep its meaning.
  std::string file_text;
};

struct NvccOptions {
  std::vector<NvccOption> options;

  [[nodiscard]] bool has(OptionRole role) const;
  /// The last option in that role, or null.
  [[nodiscard]] const NvccOption* last(OptionRole role) const;
};

/// Reads the arguments that follow the program's name, and the options files that they name.
[[nodiscard]] NvccOptions parseNvccOptions(const std::vector<std::string>& arguments, const fs::path& directory);
/// The same, with NVCC_PREPEND_FLAGS before them and NVCC_APPEND_FLAGS after.
[[nodiscard]] NvccOptions parseNvccOptionsWithEnvironment(const std::vector<std::string>& arguments,
                                                          const fs::path& directory);

/// Splits NVCC_APPEND_FLAGS or NVCC_PREPEND_FLAGS as nvcc does: double quotes group, and stay in the word.
[[nodiscard]] std::vector<std::string> splitFlagVariable(std::string_view text);

/// Whether the arguments, of nvcc, NVRTC or Clang, ask for code that a device link finishes. Options files
/// are not read.
[[nodiscard]] bool isRelocatable(const std::vector<std::string>& arguments);

} // namespace culens

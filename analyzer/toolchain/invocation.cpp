#include "analyzer/toolchain/invocation.h"

#include "analyzer/support/text.h"

#include <fmt/core.h>

namespace culens {

std::vector<std::string> Invocation::flags() const {
  std::vector<std::string> flags;
  flags.reserve(options.size());
  for (const NvccOption& option : options)
    flags.push_back(option.file_text.empty() ? quoteCommand(option.words) : option.file_text);
  return flags;
}

std::vector<std::string> Invocation::wordsIn(const fs::path& job_folder) const {
  std::vector<std::string> words{compiler};
  for (const NvccOption& option : options) {
    if (option.file_text.find_first_of("\"\\") == std::string::npos) {
      words.insert(words.end(), option.words.begin(), option.words.end());
      continue;
    }
    const fs::path file = job_folder / fmt::format("option-{}.rsp", words.size());
    writeFile(file, option.file_text + "\n");
    words.insert(words.end(), {"--options-file", file});
  }
  words.push_back(source);
  return words;
}

EnvironmentChanges jobEnvironment(const fs::path& job_folder) {
  return {{"NVCC_PREPEND_FLAGS", std::nullopt}, // Already among the options.
          {"NVCC_APPEND_FLAGS", std::nullopt},
          {"DEPENDENCIES_OUTPUT", std::nullopt},
          {"SUNPRO_DEPENDENCIES", std::nullopt},
          {"CCACHE_DISABLE", "1"}, // ccache may be posing as one of the compilers.
          {"LC_ALL", "C"},
          {"TMPDIR", job_folder}};
}

const std::vector<const char*>& compileEnvironmentNames() {
  static const std::vector<const char*> names{
      "NVCC_CCBIN",   "CPATH",       "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "GCC_EXEC_PREFIX",  "COMPILER_PATH",
      "CUDAFE_FLAGS", "PTXAS_FLAGS", "INCLUDES",       "SYSTEM_INCLUDES",    "SOURCE_DATE_EPOCH"};
  return names;
}

} // namespace culens

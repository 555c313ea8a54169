#include "analyzer/toolchain/invocation.h"

#include "analyzer/support/text.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>

namespace culens {

std::vector<std::string> Invocation::flags() const {
  std::vector<std::string> flags;
  flags.reserve(options.size());
  for (const NvccOption& option : options)
    flags.push_back(option.file_text.empty() ? quoteCommand(option.words) : option.file_text);
  if (flags_past_wrapper)
    flags.insert(flags.end(), flags_past_wrapper->begin(), flags_past_wrapper->end());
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

void Invocation::addFlags(Command& whole, const fs::path& job_folder,
                          const std::vector<std::string>& added) const {
  if (flags_past_wrapper)
    whole.environment["NVCC_APPEND_FLAGS"] = fmt::format(
        "{} --keep --keep-dir {} {}", join(*flags_past_wrapper, " "), job_folder.string(), join(added, " "));
  else
    whole.arguments.insert(whole.arguments.end(), added.begin(), added.end());
}

bool Invocation::relocatable() const {
  std::vector<std::string> words;
  for (const NvccOption& option : options)
    words.insert(words.end(), option.words.begin(), option.words.end());
  if (flags_past_wrapper)
    words.insert(words.end(), flags_past_wrapper->begin(), flags_past_wrapper->end());
  return isRelocatable(words);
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

std::vector<std::string> compileEnvironment() {
  // nvcc reads the variables of its profile from the environment too. The tools' own are not documented, so all
  // with their prefixes count.
  static constexpr std::array starts{"NVCC_CCBIN=",
                                     "INCLUDES=",
                                     "SYSTEM_INCLUDES=",
                                     "CUDAFE_",
                                     "CICC_",
                                     "EDG_",
                                     "NVVM",
                                     "NV_NVVM",
                                     "LIBNVVM",
                                     "LLVMC_FLAGS=",
                                     "LLVMDIS_FLAGS=",
                                     "PTXAS_",
                                     "OCG_",
                                     "NVASM_",
                                     "NVDISASM_FLAGS=",
                                     "CPATH=",
                                     "C_INCLUDE_PATH=",
                                     "CPLUS_INCLUDE_PATH=",
                                     "GCC_EXEC_PREFIX=",
                                     "COMPILER_PATH=",
                                     "SOURCE_DATE_EPOCH=",
                                     "CCC_OVERRIDE_OPTIONS="};
  std::vector<std::string> variables;
  for (char** entry = environ; *entry != nullptr; ++entry)
    if (const std::string_view variable = *entry;
        variable.find('=') + 1 < variable.size() &&
        std::ranges::any_of(starts, [&](const char* start) { return variable.starts_with(start); }))
      variables.emplace_back(variable);
  std::ranges::sort(variables);
  return variables;
}

} // namespace culens

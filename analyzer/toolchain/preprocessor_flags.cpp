#include "analyzer/toolchain/preprocessor_flags.h"

#include "analyzer/support/text.h"

#include <algorithm>

namespace culens {
namespace {

constexpr std::array<std::string_view, 4> folder_options{"-I", "-isystem", "-iquote", "-idirafter"};
constexpr std::array<std::string_view, 5> other_valued_options{"-D", "-U", "-include", "-imacros", "--sysroot"};

bool isDevicePassMacro(std::string_view macro) {
  return macro.starts_with("__CUDA_ARCH") && !macro.starts_with("__CUDA_ARCH_LIST__");
}

} // namespace

PreprocessorFlags readPreprocessorFlags(const PlannedStep& preprocess, const fs::path& /*directory*/) {
  PreprocessorFlags flags;
  const std::vector<std::string>& words = preprocess.arguments;
  for (std::size_t index = 1; index < words.size(); ++index) {
    const std::string& word = words[index];
    if (word.starts_with("-std=") || word == "-fopenmp" || word == "-pthread" || word.starts_with("-march=") ||
        word.starts_with("-mavx") || word.starts_with("-msse")) {
      flags.host_view.push_back(word);
      continue;
    }
    const auto starts_word = [&](std::string_view option) { return word.starts_with(option); };
    const auto* option = std::ranges::find_if(folder_options, starts_word);
    const bool is_folder = option != folder_options.end();
    if (!is_folder) {
      option = std::ranges::find_if(other_valued_options, starts_word);
      if (option == other_valued_options.end())
        continue;
    }
    std::string value = word.substr(option->size() + (word.starts_with("--sysroot=") ? 1 : 0));
    if (value.empty() && index + 1 < words.size())
      value = words[++index];
    if (*option != "-D" || !isDevicePassMacro(value))
      flags.host_view.insert(flags.host_view.end(), {std::string(*option), value});
  }
  return flags;
}

} // namespace culens

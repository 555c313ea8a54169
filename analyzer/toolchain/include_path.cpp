#include "analyzer/toolchain/include_path.h"

#include "analyzer/support/text.h"

#include <algorithm>
#include <array>

namespace culens {
namespace {

/// It changes the language or the built-in macros.
bool changesHostView(const std::string& word) {
  return word == "-fopenmp" || word == "-pthread" ||
         std::ranges::any_of(std::array{"-std=", "-march=", "-mavx", "-msse", "--sysroot="},
                             [&](const char* start) { return word.starts_with(start); });
}

bool isDevicePassMacro(std::string_view macro) {
  return macro.starts_with("__CUDA_ARCH") && !macro.starts_with("__CUDA_ARCH_LIST__");
}

} // namespace

IncludePath readIncludePath(const PlannedStep& preprocess, const std::string& source, const fs::path& directory) {
  IncludePath path;
  const std::vector<std::string>& words = preprocess.arguments;
  for (std::size_t index = 1; index < words.size(); ++index) {
    std::string name;
    std::string value;
    const auto take = [&](std::initializer_list<std::string_view> options) {
      const auto* option =
          std::ranges::find_if(options, [&](std::string_view start) { return words[index].starts_with(start); });
      if (option == options.end())
        return false;
      name = *option;
      value = words[index].substr(option->size());
      if (value.empty() && index + 1 < words.size())
        value = words[++index];
      return true;
    };
    if (take({"-internal-isystem", "-internal-externc-isystem", "-cxx-isystem", "-c-isystem"})) {
      path.internal_folders.push_back(directory / value);
      continue;
    }
    if (words[index] == source || take({"-o"}))
      continue;
    if (take({"-I", "-isystem", "-iquote", "-idirafter"})) {
      path.given_folders.push_back(directory / value);
    } else if (take({"-include", "-imacros"})) {
      path.forced_headers.push_back(value);
    } else if (take({"-D"})) {
      path.macros.push_back(value);
    } else if (!take({"-U"})) {
      path.question.push_back(words[index]);
      if (changesHostView(words[index]))
        path.host_view.push_back(words[index]);
      else if (words[index - 1] == "--sysroot")
        path.host_view.push_back("--sysroot=" + words[index]);
      continue;
    }
    if (name != "-D" || !isDevicePassMacro(value))
      path.host_view.insert(path.host_view.end(), {name, value});
  }
  if (std::ranges::count(words, "-cc1") > 0)
    path.question.clear();
  else
    path.question.insert(path.question.end(), {"-v", "-dM", "/dev/null"});
  return path;
}

std::vector<std::string> parseSearchList(std::string_view text) {
  std::vector<std::string> folders;
  bool in_list = false;
  for (std::string_view line : splitLines(text)) {
    if (consumePrefix(line, "ignoring nonexistent directory \"") && line.ends_with('"'))
      folders.emplace_back(line.substr(0, line.size() - 1));
    else if (in_list && consumePrefix(line, " "))
      folders.emplace_back(line);
    else
      in_list = line.ends_with(" search starts here:");
  }
  return folders;
}

} // namespace culens

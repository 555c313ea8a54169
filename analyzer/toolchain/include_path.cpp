#include "analyzer/toolchain/include_path.h"

#include "analyzer/support/text.h"

#include <algorithm>

namespace culens {

IncludePath readIncludePath(const PlannedStep& preprocess, const std::string& source, const fs::path& directory) {
  IncludePath path;
  const std::vector<std::string>& words = preprocess.arguments;
  for (std::size_t index = 1; index < words.size(); ++index) {
    std::string value;
    const auto take = [&](std::initializer_list<std::string_view> options) {
      const auto* option =
          std::ranges::find_if(options, [&](std::string_view name) { return words[index].starts_with(name); });
      if (option == options.end())
        return false;
      value = words[index].substr(option->size());
      if (value.empty() && index + 1 < words.size())
        value = words[++index];
      return true;
    };
    if (take({"-I", "-isystem", "-iquote", "-idirafter"}))
      path.given_folders.push_back(directory / value);
    else if (take({"-internal-isystem", "-internal-externc-isystem", "-cxx-isystem", "-c-isystem"}))
      path.internal_folders.push_back(directory / value);
    else if (take({"-include", "-imacros"}))
      path.forced_headers.push_back(value);
    else if (take({"-D"}))
      path.macros.push_back(value);
    else if (!take({"-U", "-o"}) && words[index] != source)
      path.question.push_back(words[index]);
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

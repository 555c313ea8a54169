#include "analyzer/support/files.h"
#include "analyzer/support/text.h"
#include "analyzer/toolchain/nvcc_options.h"
#include "tests/fuzz/fuzz.h"

#include <algorithm>

void culens::fuzz(std::string_view input) {
  static const TemporaryFolder folder;
  // With no slash, the only options file that it can name is itself.
  std::string text(input);
  std::ranges::replace(text, '/', '_');
  writeFile(folder.path() / "options", text);

  const std::vector<std::string_view> words = split(text, ' ');
  for (const std::vector<std::string>& arguments :
       {std::vector<std::string>{"--options-file", "options"}, {words.begin(), words.end()}})
    for (const NvccOption& option : parseNvccOptions(arguments, folder.path()).options)
      require(!option.words.empty() && option.role != OptionRole::options_file, "options files are expanded");
}

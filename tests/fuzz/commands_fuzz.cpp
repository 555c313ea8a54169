#include "analyzer/support/text.h"
#include "analyzer/toolchain/compile_database.h"
#include "tests/fuzz/fuzz.h"

#include <algorithm>

void culens::fuzz(std::string_view input) {
  static const TemporaryFolder folder;
  // With no slash, it can name no options file or response file.
  std::string text(input);
  std::ranges::replace(text, '/', '_');
  const std::vector<std::string_view> words = split(text, ' ');
  const fs::path file = folder.path() / "k.cu";
  for (const CompileCommand& command :
       findCudaCompiles({words.begin(), words.end()}, folder.path(), file).commands)
    require(command.file == file, "an entry's commands are for its file");
  for (const CompileCommand& command : parseCompileDatabase(text, folder.path() / "commands.json").commands)
    require(command.file.is_absolute() && command.directory.is_absolute(), "a command's paths are absolute");
}

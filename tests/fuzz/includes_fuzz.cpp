#include "analyzer/compile/header_uses.h"
#include "analyzer/support/text.h"
#include "analyzer/toolchain/include_path.h"
#include "tests/fuzz/fuzz.h"

void culens::fuzz(std::string_view input) {
  for (const HeaderName& header : findHeaderUses(input).names)
    require(!header.name.empty() && contains(input, header.name), "a header's name is in the text");
  for (const std::string& folder : parseSearchList(input))
    require(contains(input, folder), "a folder's name is in the text");
  const std::vector<std::string_view> words = split(input, ' ');
  for (const fs::path& folder :
       readIncludePath({.arguments = {words.begin(), words.end()}}, "k.cu", "/").given_folders)
    require(folder.is_absolute(), "a search folder is absolute");
}

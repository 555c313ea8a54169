#include "analyzer/formats/code_patterns.h"
#include "analyzer/formats/kernel_directives.h"
#include "analyzer/formats/names.h"
#include "tests/fuzz/fuzz.h"

void culens::fuzz(std::string_view input) {
  const IsUserFile is_user_file = [](const std::string& file) { return file.ends_with(".cu"); };
  const PtxModule module = parsePtxModule(input);
  for (const PtxFunction& function : module.functions) {
    require(liesWithin(function.text, input) && liesWithin(function.name, function.text),
            "views are into the text");
    require(module.find(function.name) != nullptr && module.functionAt(function.first_line) != nullptr,
            "a function is found by name and by line");
    std::ignore = readableName(function.name);
    std::ignore = findStub(function);
    std::ignore = findPtxPatterns(module, function, is_user_file);
    Kernel kernel;
    readLaunchDirectives(module, function, dynamicSharedArrays(input), kernel);
    const Listing listing{.ptx = listPtx(module, function)};
    for (const Instruction& instruction : listing.ptx)
      require(instruction.loop_depth >= 0, "loops end after they begin");
    std::ignore = costByLine(listing, {kernel, is_user_file});
  }
}

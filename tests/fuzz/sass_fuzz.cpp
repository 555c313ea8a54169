#include "analyzer/formats/code_patterns.h"
#include "analyzer/sass/spills.h"
#include "analyzer/sass/summaries.h"
#include "tests/fuzz/fuzz.h"

#include <utility>

void culens::fuzz(std::string_view input) {
  const IsUserFile is_user_file = [](const std::string& file) { return file.ends_with(".cu"); };
  for (const auto& [symbol, section] : sass::splitSections(input))
    require(liesWithin(symbol, input) && liesWithin(section, input), "views are into the listing");

  sass::Code code = sass::parseCode({&input, 1});
  int counted = 0;
  for (const MixEntry& entry : sass::instructionMix(code))
    counted += entry.instructions;
  require(std::cmp_equal(counted, code.instructions.size()), "the mix counts each instruction once");
  for (const sass::LoopMix& loop : sass::loopMixes(code))
    counted -= loop.instructions;
  require(counted >= 0, "no instruction is in the body of two loops");
  sass::markSpills(code, {});
  const Listing listing{.sass = sass::listingOf(code)};
  std::ignore = findSpillLines(listing.sass, is_user_file);
  std::ignore = costByLine(listing, {{}, is_user_file});
}

#include "analyzer/formats/code_patterns.h"
#include "analyzer/formats/sass.h"
#include "tests/fuzz/fuzz.h"

#include <utility>

void culens::fuzz(std::string_view input) {
  const IsUserFile is_user_file = [](const std::string& file) { return file.ends_with(".cu"); };
  for (const auto& [symbol, section] : splitSassSections(input))
    require(liesWithin(symbol, input) && liesWithin(section, input), "views are into the listing");

  Listing listing{.sass = parseSass(input)};
  int counted = 0;
  for (const MixEntry& entry : instructionMix(listing.sass))
    counted += entry.instructions;
  require(std::cmp_equal(counted, listing.sass.size()), "the mix counts each instruction once");
  markSpills(listing.sass, {});
  std::ignore = findSpillLines(listing.sass, is_user_file);
  std::ignore = costByLine(listing, is_user_file);
}

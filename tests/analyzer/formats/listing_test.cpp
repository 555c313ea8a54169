#include "analyzer/formats/listing.h"

#include <gmock/gmock.h>

namespace culens {
namespace {

std::vector<std::string> linesWithSpills(const LineFolding& folding) {
  const SourceLine toolkit{"/cuda/mma.h", 1};
  const SourceLine library{"/library/gemm.h", 2};
  const Listing listing{
      .sass = {{.origin = {toolkit, library, {"functor.cu", 3}, library}, .spill = SpillRole::store},
               {.origin = {toolkit, library}, .spill = SpillRole::store}}};
  std::vector<std::string> lines;
  for (const LineCost& cost :
       costByLine(listing, [&](const std::string& file) { return file != toolkit.file; }, folding))
    lines.push_back(cost.file + " " + std::to_string(cost.spill_stores.value_or(0)));
  return lines;
}

TEST(CostByLine, RollsALibrarysLinesUpToTheProjects) {
  using testing::ElementsAre;
  const SourceLine use{"main.cu", 9};
  EXPECT_THAT(linesWithSpills({}), ElementsAre("/library/gemm.h 1", "functor.cu 1"));
  EXPECT_THAT(linesWithSpills({.use = use}), ElementsAre("functor.cu 1", "main.cu 1"));
  EXPECT_THAT(linesWithSpills({.unfold = true, .use = use}), ElementsAre("/cuda/mma.h 2"));
}

} // namespace
} // namespace culens

#include "tests/analyzer/compare/made_runs.h"

#include <gmock/gmock.h>

namespace culens {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;

std::vector<Finding> cliffsAt(std::int64_t registers, std::int64_t block, std::int64_t shared,
                              Figure packed = {}) {
  culens::Run run = makeRun({{"f()", registers}});
  UnitFacts& facts = run.units.front().facts.edit();
  facts.launches.push_back({"f()", "a.cu", 9, 1, block, 1, 1, shared});
  facts.targets.front().packed_bytes = packed;
  std::vector<Finding> findings = assessed(run)->findings;
  std::erase_if(findings, [](const Finding& finding) { return finding.rule != "occupancy-cliff"; });
  return findings;
}

TEST(Cliff, OneMoreBlockAmongManyIsNone) {
  // sm_80 has 164 KiB, of which each block takes 1 KiB more than it asks for.
  EXPECT_THAT(cliffsAt(32, 32, (7 << 10) + 384), IsEmpty());
  EXPECT_THAT(cliffsAt(32, 32, (40 << 10) + 256).at(0).message, HasSubstr("4 blocks per SM instead of 3"));
}

TEST(Cliff, OnlyWhatWasCompiledCanBeTuned) {
  EXPECT_THAT(cliffsAt(65, 256, 0).at(0).remedy, HasSubstr("culens tune"));
  EXPECT_THAT(cliffsAt(65, 256, 0, 4096).at(0).remedy, Not(HasSubstr("culens tune")));
}

} // namespace
} // namespace culens

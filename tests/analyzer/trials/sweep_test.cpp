#include "analyzer/trials/sweep.h"

#include "analyzer/support/error.h"
#include "analyzer/support/text.h"

#include <gmock/gmock.h>

namespace culens {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

std::string tuplesOf(const std::vector<std::vector<std::string>>& tuples) {
  std::vector<std::string> parts;
  parts.reserve(tuples.size());
  for (const auto& tuple : tuples)
    parts.push_back(join(tuple, "&"));
  return join(parts, " ");
}

TEST(Sweep, ReadsListsRangesAndTuples) {
  for (const auto& [text, tuples] :
       std::vector<std::pair<const char*, const char*>>{{"A=16, 32", "16 32"},
                                                        {"A=-1..2", "-1 0 1 2"},
                                                        {"A=8..33+8,100", "8 16 24 32 100"},
                                                        {"A=32..256*2", "32 64 128 256"},
                                                        {"A=1<<4,1<<5,(1+2)", "1<<4 1<<5 (1+2)"},
                                                        {"T=float,Pair<int, Vec<2>>", "float Pair<int, Vec<2>>"},
                                                        {"A,B=(1,2),(3, max(4,5))", "1&2 3&max(4,5)"},
                                                        {"(A, B) = (1,2)", "1&2"}})
    EXPECT_EQ(tuplesOf(parseAxis(text).tuples), tuples) << text;
  for (const char* text : {"A", "A=", "=1", "1A=1", "A=1,,2", "A=4..1", "A=0..8*2", "A=1..8*1", "A=1..8+0",
                           "A=1..x", "A,B=1,2", "A,B=(1,2,3)", "A=1\n2", "A=0..9223372036854775807"})
    EXPECT_THROW(std::ignore = parseAxis(text), Error) << text;
}

TEST(Sweep, ConstraintsDropCombinationsBeforeTheLimitCounts) {
  const std::vector axes{parseAxis("BM,BN=(64,64),(128,64)"), parseAxis("TM=1..1000")};
  const Combinations kept =
      combine(axes, {Expression("BM % TM == 0"), Expression("BM * BN / TM / TN == 256")}, {{"TN", "4"}});
  EXPECT_EQ(tuplesOf(kept.values), "64&64&4 128&64&8");
  EXPECT_EQ(kept.dropped, 1998);

  const auto with = [&](const char* rule) {
    return [&axes, rule] { std::ignore = combine(axes, {Expression(rule)}, {{"T", "float"}}); };
  };
  EXPECT_THAT(with("1"), ThrowsMessage<Error>(HasSubstr("more than 256 combinations")));
  EXPECT_THAT(with("BM < 0"), ThrowsMessage<Error>(HasSubstr("drops all 2000")));
  EXPECT_THAT(with("BK"), ThrowsMessage<Error>(HasSubstr("uses BK, which is neither")));
  EXPECT_THAT(with("T"), ThrowsMessage<Error>(HasSubstr("float is not a whole number")));
  EXPECT_THAT(with("8 / (TM - 3)"), ThrowsMessage<Error>(HasSubstr("divides by zero for TM=3")));
}

TEST(Sweep, ExpressionsFollowC) {
  for (const auto& [text, value] :
       std::vector<std::pair<const char*, std::int64_t>>{{"1 + 2 * 3 - 4", 3},
                                                         {"20 / 3 / 2 % 2", 1},
                                                         {"1 << 2 + 1", 8},
                                                         {"-2 * -(1 + 2)", 6},
                                                         {"1 < 2 == 2 >= 2", 1},
                                                         {"6 & 3 | 8 ^ 1", 11},
                                                         {"!0 && 0 || !5", 0},
                                                         {"0 && 1 / 0 || 1 || 1 / 0", 1},
                                                         {"ceil_div(9, 4) + min(1, 2) * max(3, 0x10u)", 19},
                                                         {"1 < 2 ? 3 : 1 / 0", 3},
                                                         {"0 ? 1 / 0 : 0 ? 4 : 5", 5},
                                                         {"true != false", 1}})
    EXPECT_EQ(evaluateWith(Expression(text), {}), value) << text;
  for (const std::string& text :
       std::vector<std::string>{"", "1 +", "(1", "1 2", "A = 1", "1.5", "1 ? 2", "f(1, 2)", "1 << 64",
                                "9223372036854775807 + 1", std::string(5000, '(')})
    EXPECT_THROW(std::ignore = evaluateWith(Expression(text), {{"A", "1"}}), Error) << text;
}

} // namespace
} // namespace culens

#include "analyzer/sass/summaries.h"
#include "analyzer/support/files.h"
#include "tests/analyzer/sass/assemble.h"

#include <gmock/gmock.h>

#include <random>

namespace culens::sass {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;
using Kind = Operand::Kind;

std::vector<int> depths(std::string_view statements) {
  std::vector<int> found;
  for (const culens::Instruction& row : listingOf(assemble(statements)))
    found.push_back(row.loop_depth);
  return found;
}

TEST(SassInstruction, HasItsGuardModifiersAndAddress) {
  const Instruction load = parseInstruction("@!P2 LDG.E.128.CONSTANT R8, desc[UR8][R10.64+-0x40]");
  EXPECT_EQ(load.op, Op::ldg);
  EXPECT_TRUE(load.guard.inverted);
  EXPECT_EQ(load.guard.index, 2);
  EXPECT_TRUE(load.has("CONSTANT"));
  EXPECT_FALSE(load.has("12"));
  EXPECT_EQ(load.accessBytes(), 16);
  const Operand& address = load.operands.at(1);
  EXPECT_EQ(std::tie(address.kind, address.index, address.name, address.value),
            std::tuple(Kind::memory, 10, "64", -64));

  const Operand scaled = parseInstruction("STS [R21.X8+UR5+0x4000], R6").operands.at(0);
  EXPECT_EQ(std::tie(scaled.index, scaled.scale, scaled.uniform_index, scaled.value),
            std::tuple(21, 8, 5, 0x4000));
}

TEST(SassInstruction, HasEachKindOfValue) {
  const auto operands =
      parseInstruction("FFMA R1, -|R2|.reuse, ~URZ, c[0x2] [R4+0x8].F32, -0x10, -INF , 1.5e-07, !UPT, "
                       "SR_TID.X, B3, R0.H1_H1")
          .operands;
  ASSERT_EQ(operands.size(), 11);
  EXPECT_TRUE(operands[1].negated && operands[1].absolute && operands[1].index == 2 && operands[1].name.empty());
  EXPECT_TRUE(operands[2].inverted && operands[2].uniform && operands[2].index == zero_register);
  EXPECT_EQ(std::tie(operands[3].bank, operands[3].index, operands[3].value, operands[3].name),
            std::tuple(2, 4, 8, "F32"));
  EXPECT_EQ(operands[4].value, -16);
  EXPECT_EQ(operands[5].real, -std::numeric_limits<double>::infinity());
  EXPECT_EQ(operands[6].real, 1.5e-07);
  EXPECT_TRUE(operands[7].is(Kind::predicate) && operands[7].uniform && !operands[7].isTrue());
  EXPECT_EQ(operands[8].name, "SR_TID.X");
  EXPECT_TRUE(operands[9].is(Kind::barrier) && operands[9].index == 3);
  EXPECT_EQ(operands[10].name, "H1_H1");
}

TEST(SassInstruction, KeepsAnUnknownOpcodeAndOperand) {
  const Instruction future = parseInstruction("@P0 WIBBLE.X R4, tmem[UR4], R999");
  EXPECT_FALSE(future.known);
  EXPECT_EQ(future.opcode, "WIBBLE.X");
  EXPECT_EQ(future.operands.at(1).name, "tmem[UR4]");
  EXPECT_TRUE(future.operands.at(2).is(Kind::other));
  EXPECT_EQ(parseInstruction("UIADD3 UR4, UR4, 0x1, URZ").op, Op::iadd3);
}

TEST(SassLoops, Nest) {
  EXPECT_THAT(depths("NOP; .L_a:; NOP; .L_b:; @P0 BRA `(.L_b); @P1 BRA `(.L_a); EXIT"),
              ElementsAre(0, 1, 2, 1, 0));
}

TEST(SassLoops, MayHaveNoExit) {
  EXPECT_THAT(depths("NOP; .L_a:; NOP; BRA `(.L_a); .L_end:; BRA `(.L_end); NOP"), ElementsAre(0, 1, 1));
}

TEST(SassLoops, MayBeLeftByACall) {
  EXPECT_THAT(depths(".L_a:; NOP; @P0 CALL.REL.NOINC `(.L_out); BRA `(.L_a); .L_out:; EXIT"),
              ElementsAre(1, 1, 1, 0));
}

TEST(SassLoops, AreNotMadeByARarePathThatJumpsBack) {
  EXPECT_THAT(depths("@P0 BRA `(.L_rare); .L_on:; EXIT; .L_rare:; NOP; BRA `(.L_on)"), ElementsAre(0, 0, 0, 0));
}

TEST(SassLoops, DoNotHideTheCodeAfterAnEmptyOne) {
  EXPECT_THAT(depths("@P0 BRA `(.L_on); .L_a:; BRA `(.L_a); .L_on:; EXIT"), ElementsAre(0, 1, 0));
}

TEST(SassLoops, PassThroughIndirectBranches) {
  EXPECT_THAT(depths(R"(.L_a:; BRX R2 -0x10 (*"BRANCH_TARGETS .L_b,.L_c"*); .L_b:; BRA `(.L_a); .L_c:; EXIT)"),
              ElementsAre(1, 1, 0));
}

TEST(SassLoops, AreCountedByOpcodeAndWidth) {
  const auto mixes =
      loopMixes(assemble(".L_a:; LDS.128 R4, [R0]; LDS R8, [R0]; FFMA R1, R4, R8, R1; FFMA.FTZ R1, R5, R8, R1;"
                         ".L_b:; @P0 BRA `(.L_b); @P1 BRA `(.L_a); EXIT"));
  ASSERT_EQ(mixes.size(), 2);
  EXPECT_THAT(mixes[0], FieldsAre(1, false, 5, 0, 5,
                                  ElementsAre(FieldsAre("FFMA", 2), FieldsAre("BRA", 1), FieldsAre("LDS", 1),
                                              FieldsAre("LDS.128", 1))));
}

TEST(SassCode, FollowsCallsIntoOtherSections) {
  const std::string listing = "\t.section\t.text.unused,\nunused:\n/*0000*/ EXIT ;\n"
                              "\t.section\t.text.f,\nf:\n/*0000*/ RET.ABS.NODEC R20 0x0 ;\n"
                              "\t.section\t.text.k,\nk:\n/*0000*/ CALL.ABS.NOINC `(f) ;\n/*0010*/ EXIT ;\n";
  const Code code = parseCode(sectionsReachedFrom("k", splitSections(listing)));
  EXPECT_THAT(code.functions, ElementsAre(FieldsAre("k", 0, 2, 0), FieldsAre("f", 2, 3, 1)));
  EXPECT_EQ(code.calleeOf(code.instructions[0]), 1);
  EXPECT_THAT(code.blocks[0].successors, ElementsAre(1));
}

TEST(SassCode, HasTheLinesOfARealListing) {
  const std::string listing = readFile(CULENS_TESTS_DIR "/fuzz/inputs/sass/lines.sass");
  const auto rows = listingOf(parseCode(sectionsReachedFrom("_Z4stopv", splitSections(listing))));
  ASSERT_EQ(rows.size(), 2);
  EXPECT_EQ(rows[1].text, "BPT.TRAP 0x1");
  EXPECT_EQ(rows[1].ptx_line, 156);
  EXPECT_THAT(rows[1].origin, ElementsAre(FieldsAre("/project/seed.cu", 11)));
}

bool reachesWithout(const Code& code, int target, int removed) {
  std::vector<int> reached;
  if (removed != 0)
    reached.push_back(0);
  for (std::size_t next = 0; next < reached.size(); ++next)
    for (const int block : code.blocks[reached[next]].successors)
      if (block != removed && std::ranges::count(reached, block) == 0)
        reached.push_back(block);
  return std::ranges::count(reached, target) > 0;
}

TEST(SassCode, DominatorsAreTheBlocksThatCannotBeAvoided) {
  std::mt19937 random(7); // NOLINT(bugprone-random-generator-seed): the test is to repeat.
  constexpr int blocks = 9;
  for (int round = 0; round < 200; ++round) {
    std::string statements;
    for (int block = 0; block < blocks; ++block)
      statements +=
          fmt::format(".L_{}:; NOP; {} BRA `(.L_{});", block, random() % 4 != 0 ? "@P0" : "", random() % blocks);
    const Code code = assemble(statements + "EXIT");
    for (int block = 1; block < blocks; ++block) {
      if (!reachesWithout(code, block, none))
        continue;
      std::vector<int> chain;
      for (int upper = code.blocks[block].dominator; upper != none; upper = code.blocks[upper].dominator)
        chain.push_back(upper);
      for (int other = 0; other < blocks; ++other)
        EXPECT_EQ(std::ranges::count(chain, other) > 0, other != block && !reachesWithout(code, block, other))
            << statements;
    }
  }
}

} // namespace
} // namespace culens::sass

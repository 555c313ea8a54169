#include "analyzer/predict/warp/interpreter.h"
#include "tests/analyzer/predict/kernels.h"

#include <gmock/gmock.h>
#include <random>

namespace culens::predict {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(ControlFlow, LanesThatPartMeetAgainAtTheirBarrier) {
  const auto requests_after = [](const std::string& meeting) {
    return predictText(
               "S2R R0, SR_LANEID; BSSY B0, `(.L_end); ISETP.LT.AND P0, PT, R0, 0x8, PT; @P0 BRA `(.L_end);"
               "NOP; .L_end:;" +
               meeting + "; STS [R0.X4], RZ; EXIT")
        .accesses.at(0)
        .requests;
  };
  EXPECT_EQ(requests_after("BSYNC B0"), 1);
  EXPECT_EQ(requests_after("NOP"), 2);
}

TEST(ControlFlow, LanesLeaveALoopOneByOne) {
  const Prediction prediction =
      predictText("S2R R0, SR_LANEID; BSSY B0, `(.L_end); .L_top:; STS [R0.X4], RZ; IADD3 R0, R0, -0x1, RZ;"
                  "ISETP.GE.AND P0, PT, R0, RZ, PT; @P0 BRA `(.L_top); BSYNC B0; .L_end:; LDS R1, [RZ]; EXIT");
  EXPECT_EQ(prediction.accesses.at(0).requests, 32);
  EXPECT_EQ(prediction.accesses.at(1).requests, 1);
  EXPECT_LT(prediction.active_lanes, 0.6);
}

TEST(ControlFlow, WhatFollowsABranchOnDataHasNoCostUntilItsWaysMeet) {
  const Prediction prediction = predictText(
      "S2R R0, SR_LANEID; MOV R2, R0; LDS R1, [RZ]; ISETP.EQ.AND P0, PT, R1, RZ, PT; @P0 BRA `(.L_end);"
      "STS [R0.X4], RZ; MOV R2, RZ; .L_end:; STS [R0.X8], RZ; STS [R2.X4], RZ; EXIT");
  EXPECT_THAT(prediction.accesses,
              ElementsAre(testing::Field(&Access::cost, 1), testing::Field(&Access::basis, Basis::data),
                          testing::Field(&Access::cost, 2), testing::Field(&Access::basis, Basis::data)));
  EXPECT_TRUE(prediction.estimated);
  EXPECT_THAT(prediction.notes, ElementsAre(HasSubstr("depends on data in memory (line 5)")));
}

TEST(ControlFlow, ASpinWaitAndAnEndlessLoopEnd) {
  const Prediction spin =
      predictText(".L_top:; LDS R1, [RZ]; ISETP.EQ.AND P0, PT, R1, RZ, PT; @P0 BRA `(.L_top); STS [RZ], RZ; EXIT");
  EXPECT_EQ(spin.accesses.at(1).cost, 1);
  EXPECT_THAT(spin.notes, ElementsAre(HasSubstr("depends on data")));
  EXPECT_THAT(predictText(".L_top:; STS [RZ], RZ; BRA `(.L_top)").notes, ElementsAre(HasSubstr("did not end")));
}

TEST(Loops, ABillionIterationsAreCountedExactly) {
  const Prediction prediction = predictText("MOV R1, RZ; .L_top:; STS [RZ], RZ; IADD3 R1, R1, 0x1, RZ;"
                                            "ISETP.NE.AND P0, PT, R1, c[0x0][0x168], PT; @P0 BRA `(.L_top); EXIT",
                                            oneWarp({1'000'000'007}));
  EXPECT_EQ(prediction.accesses.at(0).requests, 1'000'000'007);
  EXPECT_EQ(prediction.warp_instructions, 4'000'000'030);
  EXPECT_FALSE(prediction.estimated);
}

TEST(Loops, SkippingIterationsChangesNoCount) {
  // A loop with a ring of stages, a guard that turns midway, and an inner loop.
  const sass::Code code = sass::assemble(
      "S2R R1, SR_LANEID; MOV R2, RZ; .L_top:; IMAD.WIDE R4, R1, 0x4, c[0x0][0x160];"
      "ISETP.LT.AND P1, PT, R1, c[0x0][0x170], PT; @P1 LDG.E R6, [R4.64]; MOV R3, RZ;"
      ".L_inner:; STS [R3.X4], RZ; IADD3 R3, R3, 0x1, RZ; ISETP.LE.AND P2, PT, R3, R2, PT; @P2 BRA `(.L_inner);"
      "IADD3 R2, R2, 0x1, RZ; ISETP.NE.AND P3, PT, R2, c[0x0][0x174], PT; SEL R2, R2, RZ, P3;"
      "IADD3 R1, R1, c[0x0][0x16c], RZ; ISETP.LT.AND P0, PT, R1, c[0x0][0x168], PT; @P0 BRA `(.L_top); EXIT");
  const Program program = translate(code);
  std::mt19937 random(3); // NOLINT(bugprone-random-generator-seed): a failure has to repeat.
  std::int64_t steps_saved = 0;
  for (int round = 0; round < 60; ++round) {
    const auto end = static_cast<std::int64_t>(random() % 100'000);
    const std::vector<Figure> numbers{end, 32 + random() % 40, random() % (end + 1), 1 + random() % 4};
    const ConcreteLaunch launch{.facts = &ampere, .block = {32, 1, 1}, .arguments = pointerAnd(numbers)};
    const WarpState all = Interpreter(program, launch, {.steps = 1'000'000, .skips_loops = false}).run({});
    const WarpState some = Interpreter(program, launch, {.steps = 1'000'000}).run({});
    for (std::size_t segment = 0; segment < program.segments.size(); ++segment)
      EXPECT_EQ(some.counts.at(segment, Counts::runs), all.counts.at(segment, Counts::runs)) << round;
    // The sectors repeat every 8 iterations, and so the short period sees only a part of their pattern.
    EXPECT_EQ(some.counts.at(0, Counts::requests), all.counts.at(0, Counts::requests)) << round;
    EXPECT_NEAR(some.counts.at(0, Counts::cost), all.counts.at(0, Counts::cost),
                0.03 * all.counts.at(0, Counts::cost));
    steps_saved += all.steps - some.steps;
  }
  EXPECT_GT(steps_saved, 100'000);
}

} // namespace
} // namespace culens::predict

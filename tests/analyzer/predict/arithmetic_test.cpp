#include "analyzer/predict/warp/interpreter.h"
#include "tests/analyzer/predict/kernels.h"

#include <gtest/gtest.h>
#include <random>

namespace culens::predict {
namespace {

using Word = std::uint32_t;

/// R9 after the statements. They find the lane in R0, and the numbers from R4 on.
Value resultOf(const std::string& statements, const std::vector<Figure>& numbers = {}) {
  std::string text = "S2R R0, SR_LANEID;";
  for (std::size_t index = 0; index < numbers.size(); ++index)
    text += fmt::format("MOV R{}, c[0x0][{:#x}];", 4 + index, 0x168 + 4 * index);
  const sass::Code code = sass::assemble(text + statements + "; WARPSYNC R9; EXIT");
  const Program program = translate(code);
  const ConcreteLaunch launch{.facts = &ampere, .block = {32, 1, 1}, .arguments = pointerAnd(numbers)};
  return Interpreter(program, launch, {.steps = 1000}).run({}).values[9];
}

std::optional<Word> inLane(int lane, const std::string& statements, const std::vector<Figure>& numbers = {}) {
  const Value value = resultOf(statements, numbers);
  return hasLane(value.known, lane) ? std::optional(value.lanes[lane]) : std::nullopt;
}

/// Of every magnitude, since carries and roundings go wrong at the ends.
Word anyWord(std::mt19937& random) {
  const auto word = static_cast<Word>(random()) >> (random() % 32);
  return random() % 4 == 0 ? ~word : word;
}

TEST(Arithmetic, DividesAsPtxasCompilesIt) {
  const std::string division =
      "I2F.U32.RP R1, R5; MUFU.RCP R1, R1; IADD3 R2, R1, 0xffffffe, RZ; F2I.FTZ.U32.TRUNC.NTZ R3, R2;"
      "IMAD.MOV.U32 R2, RZ, RZ, RZ; IMAD.MOV R6, RZ, RZ, -R3; IMAD R7, R6, R5, RZ; IMAD.HI.U32 R3, R3, R7, R2;"
      "IMAD.HI.U32 R9, R3, R4, RZ; IADD3 R6, -R9, RZ, RZ; IMAD R6, R5, R6, R4; ISETP.GE.U32.AND P0, PT, R6, R5, "
      "PT;"
      "@P0 IADD3 R6, R6, -R5, RZ; @P0 IADD3 R9, R9, 0x1, RZ; ISETP.GE.U32.AND P1, PT, R6, R5, PT;"
      "@P1 IADD3 R9, R9, 0x1, RZ";
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): a failure has to repeat.
  for (int round = 0; round < 200; ++round) {
    const Word a = anyWord(random);
    const Word b = std::max(anyWord(random), 1U);
    EXPECT_EQ(inLane(0, division, {a, b}), a / b) << a << " / " << b;
  }
}

TEST(Arithmetic, AgreesWithTheHostOn64BitNumbers) {
  std::mt19937 random(2); // NOLINT(bugprone-random-generator-seed): a failure has to repeat.
  for (int round = 0; round < 60; ++round) {
    const std::array words{anyWord(random), anyWord(random), anyWord(random), anyWord(random)};
    const std::uint64_t a = std::uint64_t{words[1]} << 32 | words[0];
    const std::uint64_t b = std::uint64_t{words[round % 3 == 0 ? 1 : 3]} << 32 | words[2];
    const auto signed_low = static_cast<std::uint64_t>(std::int64_t{static_cast<std::int32_t>(a)});
    const auto check = [&](const std::string& statements, std::uint64_t expected) {
      EXPECT_EQ(inLane(0, statements, {words[0], words[1], words[2], b >> 32}), static_cast<Word>(expected))
          << statements << " of " << a << " and " << b;
    };
    check("IADD3 R8, P0, R4, R6, RZ; IADD3.X R9, R5, R7, RZ, P0, !PT", (a + b) >> 32);
    check("IADD3 R8, P0, R4, -R6, RZ; IMAD.X R9, R5, 0x1, ~R7, P0", (a - b) >> 32);
    check("IADD3 R8, P0, P1, R4, R6, R4; IADD3.X R9, R5, R7, R5, P0, P1", (a + b + a) >> 32);
    check("IADD.64 R8, R4, -R6", (a - b) >> 32);
    check("IMAD.WIDE R8, R4, 0x14, R6", (signed_low * 20 + b) >> 32);
    check("LEA R8, P0, R4, R6, 0x3; LEA.HI.X R9, R4, R7, R5, 0x3, P0", (a * 8 + b) >> 32);
    check("LEA R8, P0, R4, R6, 0x2; LEA.HI.X.SX32 R9, R4, R7, 0x2, P0", (signed_low * 4 + b) >> 32);
    check("SHF.L.U64.HI R9, R4, 0x25, R5", a << 37 >> 32);
    check("SHF.R.S64 R9, R4, 0x25, R5", static_cast<std::uint64_t>(static_cast<std::int64_t>(a) >> 37));
    const bool at_least = static_cast<std::int64_t>(a) >= static_cast<std::int64_t>(b);
    check("ISETP.GE.U32.AND P0, PT, R4, R6, PT; ISETP.GE.AND.EX P0, PT, R5, R7, PT, P0; SEL R9, RZ, 0x1, !P0",
          at_least);
    check("ISETP.GE.S64.AND P0, PT, R4, R6, PT; SEL R9, RZ, 0x1, !P0", at_least);
    check("IMNMX.U64 PT, PT, R8, R4, R6, PT, !PT", std::min(a, b) >> 32);
  }
}

TEST(Arithmetic, ComputesEachOperation) {
  const std::vector<std::pair<std::string, Word>> in_lane_5{
      {"LOP3.LUT R9, R0, 0x3, R4, 0xea, !PT", (5 & 3) | 0x80f0},
      {"PRMT R9, R4, 0x9910, RZ", 0xffff'80f0},
      {"SGXT R9, R4, 0x8", 0xffff'fff0},
      {"BMSK R9, R0, 0x3", 0xe0},
      {"FLO.U32 R9, R4", 15},
      {"POPC R9, R4", 5},
      {"BREV R9, R0", 0xa000'0000},
      {"IMAD.MOV R1, RZ, RZ, -R0; IABS R9, R1", 5},
      {"VIADDMNMX R9, R0, 0x2, 0x9, !PT", 9},
      {"HFMA2.MMA R9, -RZ, RZ, 1.875, 2.384185791015625e-07", 0x3f80'0004},
      {"I2FP.F32.S32 R1, R0; FFMA R1, R1, 0.5, -3; F2I.FLOOR.NTZ R9, R1", 0xffff'ffff},
      {"SHFL.BFLY PT, R9, R0, 0x10, 0x1f", 21},
      {"SHFL.DOWN PT, R9, R0, 0x4, 0x181f", 5},
      {"SHFL.UP PT, R9, R0, 0x2, RZ", 3},
      {"ISETP.LT.AND P0, PT, R0, 0x3, PT; VOTE.ANY R9, PT, P0", 7},
      {"REDUX.SUM UR4, R0; MOV R9, UR4", 496},
      {"LOP3.LUT R1, R0, 0x1c, RZ, 0xc0, !PT; MATCH.ANY R9, R1", 0xf0},
      {"R2P PR, R0, 0x7; P2R R9, PR, RZ, 0x6", 4},
      {"MOV R1, 0x100; STL [R1+0x8], R0; LDL R9, [R1+0x8]", 5},
      {"S2R R9, SR_LTMASK", 31},
  };
  for (const auto& [statements, expected] : in_lane_5)
    EXPECT_EQ(inLane(5, statements, {0x80f0}), expected) << statements;
}

TEST(Arithmetic, WhatItCannotKnowIsUnknownAndSpreads) {
  for (const char* statements : {
           "LDS R1, [R0]; IADD3 R9, R1, R0, RZ",
           "MOV R9, RZ; LDS.64 R8, [RZ]",
           "MOV R9, RZ; FROB.NEW R8, R0",
           "IADD3.NEW R9, R0, R0, RZ",
           "VIADD.16x2 R9, R0, R0",
           "MOV R9, RZ; HMMA.16816.F32 R8, R0, R2, RZ",
           "MOV R9, RZ; LDS R1, [RZ]; ISETP.EQ.AND P0, PT, R1, RZ, PT; @P0 MOV R9, 0x1",
           "MOV R9, c[0x3][0x0]",
           "S2R R9, SR_CLOCKLO",
           "MOV R1, 0x100; STL [R1], R0; LDS R2, [RZ]; STL [R2], RZ; LDL R9, [R1]",
           "MOV R9, RZ; CALL.ABS.NOINC R2",
       })
    EXPECT_EQ(resultOf(statements).known, 0) << statements;
}

TEST(Arithmetic, AnUnknownInputThatCannotMatterDoesNot) {
  const std::string unknown = "LDS R1, [RZ]; ISETP.EQ.AND P0, PT, R1, RZ, PT; ISETP.LT.AND P1, PT, R0, 0x4, PT;";
  EXPECT_EQ(resultOf(unknown + "SEL R9, R0, R1, P1").known, 0xf);
  EXPECT_EQ(resultOf(unknown + "PLOP3.LUT P2, PT, P0, P1, PT, 0x80, 0x0; SEL R9, R0, RZ, P2").known, ~0xfU);
}

} // namespace
} // namespace culens::predict

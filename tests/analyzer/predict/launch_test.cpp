#include "analyzer/predict/bound.h"
#include "analyzer/predict/sampling.h"
#include "tests/analyzer/predict/kernels.h"

#include <gmock/gmock.h>
#include <random>

namespace culens::predict {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::IsEmpty;

/// `if (i < a) p[i * b] = 0`, where `i` is the thread's number in the grid.
constexpr std::string_view strided_store =
    "S2R R0, SR_TID.X; S2R R1, SR_CTAID.X; IMAD R0, R1, c[0x0][0x0], R0; ISETP.GE.AND P0, PT, R0, c[0x0][0x168], "
    "PT;"
    "@P0 EXIT; IMAD R0, R0, c[0x0][0x16c], RZ; IMAD.WIDE R2, R0, 0x4, c[0x0][0x160]; STG.E [R2.64], RZ; EXIT";

LaunchInputs manyBlocks(const std::vector<Figure>& numbers) {
  return {.block = Extent{256, 1, 1}, .grid = Extent{3907, 1, 1}, .arguments = pointerAnd(numbers)};
}

TEST(Sampling, StandsForEveryWarpAndTakesTheLast) {
  std::mt19937 random(4); // NOLINT(bugprone-random-generator-seed): a failure has to repeat.
  for (int round = 0; round < 300; ++round) {
    const auto some = [&](unsigned most) { return static_cast<std::int64_t>(1 + random() % most); };
    const Extent grid{some(3000), some(4), some(3)};
    const std::int64_t warps = some(32);
    const std::int64_t affordable = 3 + some(700);
    double weight = 0;
    std::int64_t taken = 0;
    bool has_last = false;
    for (const BlockSample& sample : sampleLaunch(grid, warps, affordable, 3))
      for (const Weighted& warp : sample.warps) {
        ASSERT_TRUE(sample.block[0] < grid[0] && sample.block[1] < grid[1] && sample.block[2] < grid[2] &&
                    warp.index < warps);
        weight += sample.weight * warp.weight;
        ++taken;
        has_last |= sample.block == Extent{grid[0] - 1, grid[1] - 1, grid[2] - 1} && warp.index == warps - 1;
      }
    EXPECT_NEAR(weight, static_cast<double>(grid[0] * grid[1] * grid[2] * warps), 1e-3);
    EXPECT_LE(taken, 2 * affordable + warps);
    EXPECT_TRUE(has_last || affordable < 8 * warps);
  }
}

TEST(Launch, CountsAGridWhoseLastBlockIsPartlyIdle) {
  const Access access = predictText(strided_store, manyBlocks({1'000'000, 2})).accesses.at(0);
  EXPECT_EQ(access.requests, 31'250);
  EXPECT_EQ(access.cost, 250'000);
  EXPECT_EQ(access.ideal, 125'000);
  EXPECT_EQ(access.basis, Basis::launch);
}

TEST(Assumptions, AreNamedAndFitTheGrid) {
  const Prediction prediction = predictText(strided_store, manyBlocks({std::nullopt, 1, std::nullopt}));
  ASSERT_THAT(prediction.assumptions, ElementsAre(Field(&Assumption::name, "a")));
  EXPECT_EQ(prediction.assumptions[0].value, "1000192");
  EXPECT_EQ(prediction.accesses.at(0).basis, Basis::assumed);
}

TEST(Assumptions, AGridAndAMatrixFitEachOther) {
  // `p[blockIdx.y * a + blockIdx.x] = 0`
  const std::string_view tile = "S2R R0, SR_CTAID.X; S2R R1, SR_CTAID.Y; IMAD R0, R1, c[0x0][0x168], R0;"
                                "IMAD.WIDE R2, R0, 0x4, c[0x0][0x160]; STG.E [R2.64], RZ; EXIT";
  const Extent block{32, 32, 1};
  EXPECT_EQ(predictText(tile, {.block = block, .arguments = pointerAnd({2048})}).grid, (Extent{64, 64, 1}));
  EXPECT_THAT(
      predictText(tile, {.block = block, .grid = Extent{16, 16, 1}, .arguments = pointerAnd({std::nullopt})})
          .assumptions,
      ElementsAre(Field(&Assumption::value, "512")));
}

TEST(Assumptions, FollowTheSourcesFormulaForTheGrid) {
  const auto launch = [](const char* formula, Figure given = std::nullopt) {
    const Prediction prediction = predictText(
        "S2R R0, SR_CTAID.X; IMAD.WIDE R2, R0, 0x4, c[0x0][0x160]; STG.E [R2.64], RZ; EXIT",
        {.block = Extent{32, 1, 1}, .arguments = pointerAnd({given, std::nullopt}), .grid_formula = formula});
    std::string text = fmt::format("{}", fmt::join(prediction.grid, "x"));
    for (const Assumption& assumption : prediction.assumptions)
      text += assumption.name == "grid" ? "?" : fmt::format(" {}={}", assumption.name, assumption.value);
    return text;
  };
  EXPECT_EQ(launch("ceil_div(a, 128); 3; 1", 1000), "8x3x1");
  EXPECT_EQ(launch("ceil_div(a, 128); b / 64; 1", 1000), "8x64x1? b=4096");
  // An array is long, whatever its tile. Rows and the sides of a matrix are fewer, and those of a tensor fewest.
  EXPECT_EQ(launch("ceil_div(a, 256); 1; 1"), "4096x1x1? a=1048576");
  EXPECT_EQ(launch("ceil_div(a, 8192); 1; 1"), "128x1x1? a=1048576");
  EXPECT_EQ(launch("min(ceil_div(a, 256), 1000); 1; 1"), "1000x1x1? a=1048576");
  EXPECT_EQ(launch("a / 4; 1; 1"), "1024x1x1? a=4096");
  EXPECT_EQ(launch("a / 128; b / 64; 1"), "32x64x1? a=4096 b=4096");
  EXPECT_EQ(launch("a * a * b / 256; 1; 1"), "65536x1x1? a=256 b=256");
  // What a formula cannot give is assumed as if there were none.
  EXPECT_EQ(launch("?; 7; 1"), "4096x7x1?");
  EXPECT_EQ(launch("8 / a; 1; 1", 0), "4096x1x1?");
  EXPECT_EQ(launch("1; a; 1", 70'000), "4096x1x1?");
}

TEST(Assumptions, AVerdictDependsOnAStrideButNotOnASize) {
  EXPECT_THAT(predictText(strided_store, manyBlocks({std::nullopt, std::nullopt})).accesses.at(0).depends_on,
              ElementsAre("b"));
  EXPECT_THAT(predictText(strided_store, manyBlocks({std::nullopt, 64})).accesses.at(0).depends_on, IsEmpty());
}

TEST(Assumptions, PointersAndNumbersInAStructAreToldApartByTheirUse) {
  const Prediction prediction = predictText(strided_store, {.arguments = {{"params", 0, 16, ValueKind::opaque}}});
  EXPECT_THAT(prediction.assumptions,
              ElementsAre(Field(&Assumption::name, "block"), Field(&Assumption::name, "grid"),
                          Field(&Assumption::name, "params+8"), Field(&Assumption::name, "params+12")));
  EXPECT_TRUE(prediction.accesses.at(0).cost);
}

TEST(Faults, AreOnlyReportedOnKnownInputs) {
  const std::string_view shifted =
      "MOV R0, c[0x0][0x168]; IMAD.WIDE R2, R0, 0x4, c[0x0][0x160]; LDG.E.128 R4, [R2.64+0x4]; EXIT";
  EXPECT_EQ(predictText(shifted, oneWarp({0})).accesses.at(0).misaligned_at, 4);
  EXPECT_FALSE(predictText(shifted, oneWarp({3})).accesses.at(0).misaligned_at);
  EXPECT_FALSE(predictText(shifted, oneWarp({std::nullopt})).accesses.at(0).misaligned_at);

  const std::string_view past = "S2R R0, SR_LANEID; IADD3 R0, R0, c[0x0][0x168], RZ; STS [R0.X4], RZ; EXIT";
  EXPECT_EQ(predictText(past, oneWarp({993})).accesses.at(0).out_of_bounds_at, 4096);
  EXPECT_FALSE(predictText(past, oneWarp({992})).accesses.at(0).out_of_bounds_at);
  EXPECT_FALSE(predictText(past, oneWarp({std::nullopt})).accesses.at(0).out_of_bounds_at);
  LaunchInputs unknown_size = oneWarp({993});
  unknown_size.dynamic_shared.reset();
  EXPECT_FALSE(predictText(past, unknown_size).accesses.at(0).out_of_bounds_at);
}

TEST(Swizzles, OneIsFoundForATransposedTile) {
  const Prediction prediction =
      predictText("S2R R0, SR_LANEID; STS [R0.X4], RZ; SHF.L.U32 R1, R0, 0x7, RZ; LDS R2, [R1]; EXIT");
  EXPECT_FALSE(prediction.accesses.at(0).swizzle);
  const Swizzle swizzle = prediction.accesses.at(1).swizzle.value();
  EXPECT_EQ(std::tuple(swizzle.element_bytes, swizzle.shift, swizzle.mask), std::tuple(4, 5, 31));
}

TEST(Accesses, HardwareMakesTheAddressesOfTmaAndUnknownInstructionsAreCounted) {
  const Prediction prediction = predictText("UTMALDG.2D [UR8], [UR4]; FROB R0, R1; EXIT");
  EXPECT_EQ(prediction.accesses.at(0).basis, Basis::hardware);
  EXPECT_FALSE(prediction.accesses.at(0).cost);
  EXPECT_EQ(prediction.unknown_instructions, 1);
}

TEST(Bounds, FollowTheBusiestUnitAndTheGpu) {
  Prediction prediction{.grid = {133, 1, 1}, .work = {{"issue", 13'300, 100, 100}, {"l1", 26'600, 200, 200}}};
  const Bound bound = boundOf(prediction, 90, "", 1);
  EXPECT_EQ(std::tuple(bound.cycles, bound.unit, bound.gpu), std::tuple(400, "l1", "H100"));
  EXPECT_NEAR(bound.tail_loss.value(), 131.0 / 264, 1e-9);
  EXPECT_EQ(boundOf(prediction, 90, "NVIDIA H100 PCIe", 1).sms, 114);
  EXPECT_EQ(boundOf(prediction, 80, "A100-SXM4-80GB", 1).gpu, "A100");
  EXPECT_EQ(boundOf(prediction, 89, "l40", 1).gpu, "L40");
  EXPECT_EQ(boundOf(prediction, 86, "rtx3090-ti", 1).gpu, "RTX 3090 Ti");
  prediction.memory_bytes = 40 << 20;
  EXPECT_EQ(boundOf(prediction, 90, "", 1).unit, "l1");
  prediction.memory_bytes = 400 << 20;
  EXPECT_EQ(boundOf(prediction, 90, "", 1).unit, "dram");
}

TEST(Bounds, CountACycleForEachTinyBlock) {
  const Prediction prediction{.grid = {1000, 100, 1}, .work = {{"issue", 500'000, 5, 5}}};
  const Bound bound = boundOf(prediction, 90, "", 32);
  EXPECT_EQ(std::tuple(bound.cycles, bound.unit), std::tuple(100'000, "blocks"));
  EXPECT_EQ(boundOf(prediction, 100, "", 32).unit, "issue");
}

} // namespace
} // namespace culens::predict

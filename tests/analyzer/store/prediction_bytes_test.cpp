#include "analyzer/store/prediction_bytes.h"
#include "analyzer/support/error.h"

#include <gtest/gtest.h>

#include <random>

namespace culens {
namespace {

KernelPredictions randomPredictions(std::mt19937_64& random) {
  const auto number = [&] { return static_cast<std::int64_t>(random()) >> (random() % 64); };
  const auto figure = [&] { return random() % 3 == 0 ? Figure() : number(); };
  Prediction prediction{.block = {number(), number(), number()},
                        .active_lanes = 1.0 / static_cast<double>(random())};
  for (std::uint64_t count = (random() % 4) + 1; count > 0; --count)
    prediction.accesses.push_back({.file = std::string("é\0.cu", 6),
                                   .line = figure(),
                                   .space = MemorySpace::global,
                                   .cost = figure(),
                                   .basis = Basis::hardware,
                                   .lanes = {figure(), figure(), figure()}});
  prediction.hot_loop = {.instructions = 7, .mix = {{"FFMA", 7}}};
  const LaunchInputs inputs{.grid = Extent{1, 2, 3}, .arguments = {{"n", 8, 4, ValueKind::integer, figure()}}};
  return {std::make_shared<KernelPrediction>(KernelPrediction{"id", 1, 2, inputs, prediction}),
          std::make_shared<KernelPrediction>(KernelPrediction{.kernel = "other", .failure = "no nvdisasm"})};
}

TEST(PredictionBytes, GiveBackWhatWasWritten) {
  std::mt19937_64 random(15); // NOLINT(bugprone-random-generator-seed)
  for (int round = 0; round < 200; ++round) {
    const KernelPredictions written = randomPredictions(random);
    const KernelPredictions read = decodePredictions(encodePredictions(written));
    ASSERT_EQ(read.size(), 2);
    EXPECT_EQ(read[0]->inputs, written[0]->inputs);
    EXPECT_EQ(read[0]->prediction->block, written[0]->prediction->block);
    EXPECT_EQ(read[0]->prediction->active_lanes, written[0]->prediction->active_lanes);
    EXPECT_EQ(read[0]->prediction->accesses.back().lanes, written[0]->prediction->accesses.back().lanes);
    EXPECT_EQ(read[1]->failure, "no nvdisasm");
    EXPECT_EQ(encodePredictions(read), encodePredictions(written));
  }
}

TEST(PredictionBytes, AreRefusedWhereverTheyAreCutShort) {
  std::mt19937_64 random(16); // NOLINT(bugprone-random-generator-seed)
  const std::string bytes = encodePredictions({randomPredictions(random).front()});
  for (std::size_t size = 1; size < bytes.size(); ++size)
    EXPECT_THROW(std::ignore = decodePredictions(bytes.substr(0, size)), Error) << size;
}

TEST(PredictionBytes, OfAReleaseWithFewerMembersStillOpen) {
  const KernelPredictions read = decodePredictions("\2\1k\3");
  ASSERT_EQ(read.size(), 1);
  EXPECT_EQ(read[0]->kernel, "k");
  EXPECT_EQ(read[0]->target, 3);
  EXPECT_FALSE(read[0]->prediction);
}

} // namespace
} // namespace culens

#include "analyzer/occupancy/curves.h"

#include <gtest/gtest.h>

#include <random>
#include <utility>

namespace culens {
namespace {

/// The plateaus leave no gap, and both ends of each have its occupancy.
void expectExact(const ArchLimits& arch, const std::vector<Plateau>& plateaus, BlockDemand demand,
                 std::int64_t BlockDemand::* resource, std::int64_t least, std::int64_t most) {
  for (const Plateau& plateau : plateaus) {
    EXPECT_EQ(plateau.from, std::exchange(least, plateau.to + 1));
    for (const std::int64_t amount : {plateau.from, plateau.to}) {
      demand.*resource = amount;
      const Occupancy occupancy = computeOccupancy(arch, demand);
      EXPECT_EQ(plateau.blocks_per_sm, occupancy.blocks_per_sm) << "sm_" << arch.number << " at " << amount;
      EXPECT_EQ(plateau.fraction, occupancy.fraction);
    }
  }
  EXPECT_EQ(least, most + 1);
}

TEST(OccupancyCurves, AgreeWithTheCalculatorAtEveryEdge) {
  std::mt19937 random(7); // NOLINT(bugprone-random-generator-seed)
  const auto within = [&](int least, int most) { return std::uniform_int_distribution(least, most)(random); };
  for (const ArchLimits& arch : knownArchitectures())
    for (int round = 0; round < 10; ++round) {
      const BlockDemand demand{.threads = within(1, 512),
                               .registers = within(8, 128),
                               .dynamic_shared = within(0, 30'000),
                               .barriers = within(0, 3),
                               .opted_in = round % 2 == 0};
      const OccupancyCurves curves = occupancyCurves(arch, demand);
      expectExact(arch, curves.block, demand, &BlockDemand::threads, 1, max_threads_per_block);
      expectExact(arch, curves.registers, demand, &BlockDemand::registers, 1, max_registers_per_thread);
      expectExact(arch, curves.shared, demand, &BlockDemand::dynamic_shared, 0, arch.shared_per_block_opt_in);
    }
}

} // namespace
} // namespace culens

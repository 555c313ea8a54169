#include "analyzer/occupancy/occupancy.h"
#include "analyzer/support/files.h"
#include "analyzer/support/text.h"

#include <gmock/gmock.h>

#include <random>

namespace culens {
namespace {

struct TableRow {
  std::string arch;
  std::vector<std::int64_t> numbers;
};

std::vector<TableRow> table(const char* name) {
  const std::string text = readFile(fs::path(CULENS_TESTS_DIR) / "data" / name);
  std::vector<TableRow> rows;
  for (const std::string_view line : splitLines(text)) {
    const std::vector<std::string_view> cells = split(line, ',');
    if (!line.starts_with("sm_"))
      continue;
    TableRow& row = rows.emplace_back(TableRow{std::string(cells[0])});
    for (std::size_t index = 1; index < cells.size(); ++index)
      row.numbers.push_back(parseInteger(cells[index]).value());
  }
  return rows;
}

TEST(Occupancy, EqualsTheDriversOnAnH100) {
  const std::vector<TableRow> rows = table("occupancy_h100.csv");
  ASSERT_EQ(rows.size(), 4105);
  for (const auto& [arch, n] : rows)
    ASSERT_EQ(
        blocksPerSm(
            *limitsOf(arch),
            {.threads = n[4], .registers = n[0], .static_shared = n[1], .dynamic_shared = n[3], .barriers = n[2]}),
        n[5])
        << testing::PrintToString(n);
}

TEST(Occupancy, KnowsEveryArchitecture) {
  const std::vector<TableRow> rows = table("architectures.csv");
  ASSERT_EQ(rows.size(), knownArchitectures().size());
  for (const auto& [arch, n] : rows) {
    ASSERT_NE(limitsOf(arch), nullptr) << arch;
    EXPECT_THAT(*limitsOf(arch), testing::FieldsAre(testing::_, n[0], n[1], n[2], n[3], n[4], n[5], n[6]));
    EXPECT_EQ(computeOccupancy(*limitsOf(arch), {.threads = 128, .registers = 16}).fraction, 1) << arch;
  }
}

TEST(Occupancy, StatesTheNearestCliffs) {
  std::mt19937 random(7); // NOLINT(bugprone-random-generator-seed): a failure has to repeat.
  const auto up_to = [&](std::int64_t most) {
    return std::uniform_int_distribution<std::int64_t>(1, most)(random);
  };
  int cliffs = 0;
  for (const ArchLimits& arch : knownArchitectures())
    for (int trial = 0; trial < 50; ++trial) {
      const BlockDemand demand{
          .threads = 32 * up_to(16), .registers = 16 + up_to(100), .dynamic_shared = up_to(20'000)};
      const Occupancy occupancy = computeOccupancy(arch, demand);
      for (const Cliff& cliff : occupancy.cliffs) {
        BlockDemand changed = demand;
        std::int64_t& amount = cliff.resource == Limiter::registers ? changed.registers : changed.dynamic_shared;
        amount += cliff.change;
        ASSERT_EQ(blocksPerSm(arch, changed), cliff.blocks_per_sm);
        amount += cliff.change < 0 ? 1 : -1;
        ASSERT_EQ(blocksPerSm(arch, changed), occupancy.blocks_per_sm);
        ++cliffs;
      }
    }
  EXPECT_GT(cliffs, 1000);
}

} // namespace
} // namespace culens

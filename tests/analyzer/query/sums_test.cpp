#include "analyzer/query/build_cost.h"
#include "analyzer/query/code_sizes.h"
#include "analyzer/query/run_totals.h"
#include "tests/analyzer/query/sample_run.h"

#include <gmock/gmock.h>

namespace culens {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::FieldsAre;

constexpr std::int64_t gibibyte = 1 << 30;

/// After the preprocessor, cicc and ptxas run beside the host compiler. Every step has the same peak of memory.
Unit timedUnit(std::string file, std::array<double, 4> times_ms, std::int64_t peak) {
  Unit unit = unitOf(std::move(file), {});
  unit.facts.edit().targets = {{.arch = "sm_90", .virtual_arch = "compute_90", .cubin_bytes = 1000}};
  unit.facts.edit().steps = {{.phase = Phase::preprocess},
                             {.phase = Phase::cicc, .arch = "compute_90", .after = {0}},
                             {.phase = Phase::ptxas, .arch = "sm_90", .after = {1}},
                             {.phase = Phase::host_compile, .after = {0}}};
  for (int step = 0; const double wall_ms : times_ms)
    unit.samples.steps.push_back({.step = step++, .wall_ms = wall_ms, .peak_rss_bytes = peak});
  return unit;
}

auto costs(const std::string& name, double wall_ms) {
  return testing::AllOf(Field(&CostRow::name, name), Field(&CostRow::wall_ms, wall_ms));
}

Assessment timedRun() {
  return assessmentOf({timedUnit("wide.cu", {10, 100, 100, 190}, 3 * gibibyte),
                       timedUnit("deep.cu", {10, 150, 100, 5}, gibibyte)});
}

TEST(BuildCosts, EachBreakdownAddsUpToTheTotal) {
  const BuildCost cost = summarizeBuild(timedRun(), 0);
  EXPECT_THAT(cost.total, FieldsAre("total", 665, std::nullopt, 3 * gibibyte, 2000));
  EXPECT_THAT(cost.by_file, ElementsAre(costs("wide.cu", 400), costs("deep.cu", 265)));
  EXPECT_THAT(cost.by_arch, ElementsAre(costs("sm_90", 450), costs("shared by all", 215)));
  EXPECT_THAT(cost.by_phase, ElementsAre(costs("cicc", 250), costs("ptxas", 200), costs("host-compile", 195),
                                         costs("preprocess", 20)));
}

TEST(BuildCosts, TheCriticalPathIsTheLongestChainAndNotTheCostliestUnit) {
  EXPECT_THAT(summarizeBuild(timedRun(), 0).critical_path,
              ElementsAre(FieldsAre("deep.cu", Phase::preprocess, std::nullopt, 10),
                          FieldsAre("deep.cu", Phase::cicc, "compute_90", 150),
                          FieldsAre("deep.cu", Phase::ptxas, "sm_90", 100)));
}

TEST(BuildCosts, SafeJobsAllowForTheHungriestUnitsAtOnce) {
  for (const auto& [gibibytes, jobs] : {std::pair(2, 0), {3, 1}, {4, 2}, {6, 2}, {10, 4}})
    EXPECT_EQ(summarizeBuild(timedRun(), gibibytes * gibibyte).safe_jobs, jobs) << gibibytes;
}

TEST(BuildCosts, ACachedUnitHasNoTimeAndNotATimeOfZero) {
  Unit cached = timedUnit("a.cu", {}, 0);
  cached.samples = {};
  cached.facts.edit().steps.back().status = Status::skipped;
  const BuildCost cost = summarizeBuild(assessmentOf({cached}), gibibyte);
  EXPECT_EQ(cost.total.wall_ms, std::nullopt);
  EXPECT_EQ(cost.safe_jobs, std::nullopt);
  EXPECT_EQ(cost.untimed_steps, 3);
  EXPECT_TRUE(cost.critical_path.empty());
}

Kernel sized(const std::string& name, const std::string& arch, Figure code_bytes) {
  return {
      .id = name, .name = name, .family = name.substr(0, name.find('<')), .arch = arch, .code_bytes = code_bytes};
}

TEST(CodeSize, SumsTemplatesAndCountsOnlyTrueCopies) {
  const CodeSizes sizes =
      measureCode(assessmentOf({unitOf("a.cu", {sized("tile<1>", "sm_100", 100), sized("tile<1>", "sm_90", 200),
                                                sized("tile<2>", "sm_90", 400), sized("init", "sm_90", 10),
                                                sized("tile<2>", "compute_90", std::nullopt)}),
                                unitOf("b.cu", {sized("tile<1>", "sm_90", 200), sized("init", "sm_90", 20)})}));
  EXPECT_THAT(
      sizes.by_family,
      ElementsAre(FieldsAre("tile", 2, 900, ElementsAre(FieldsAre("sm_90", 800), FieldsAre("sm_100", 100))),
                  FieldsAre("init", 1, 30, ElementsAre(FieldsAre("sm_90", 30)))));
  EXPECT_THAT(sizes.duplicates, ElementsAre(FieldsAre("tile<1>", 2, 200, ElementsAre("a.cu", "b.cu"))));
}

TEST(RunSums, LeaveOutWhatWasNotMeasured) {
  Assessment run = assessmentOf(
      {unitOf("a.cu", {{.id = "a", .arch = "sm_80", .registers = 32, .spill_stores = 8, .spill_loads = 4},
                       {.id = "a", .arch = "sm_90", .registers = 64, .spill_stores = 0, .spill_loads = 0},
                       {.id = "b", .arch = "compute_90"}})});
  const DeviceFunction callee{.spill_stores = 100, .spill_loads = 100};
  run.kernels[0].callees = {&callee};
  run.kernels[1].occupancy = Occupancy{.fraction = 0.5};
  run.findings = {{.severity = Severity::error, .archs = {"sm_80"}},
                  {.severity = Severity::warning, .archs = {"sm_80", "sm_90"}}};
  const auto [all, by_arch] = totalsOf(run);
  EXPECT_EQ(std::tie(all.kernels, all.results, all.spilling_results, all.spill_bytes), std::tuple(2, 3, 1, 212));
  EXPECT_EQ(std::tie(all.mean_registers, all.mean_occupancy), std::tuple(48, 0.5));
  EXPECT_EQ(std::tie(all.errors, all.warnings), std::tuple(1, 1));
  EXPECT_EQ(std::tie(by_arch.at("sm_90").errors, by_arch.at("sm_90").spill_bytes), std::tuple(0, 0));
  EXPECT_EQ(by_arch.at("compute_90").spill_bytes, std::nullopt);
  EXPECT_EQ(by_arch.at("compute_90").mean_registers, std::nullopt);
}

} // namespace
} // namespace culens

#include "analyzer/report/ci/comparison_outline.h"
#include "tests/analyzer/compare/made_runs.h"

#include <gmock/gmock.h>

namespace culens {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Comparison between(const std::vector<Made>& base, const std::vector<Made>& head) {
  return compared(makeRun(base), makeRun(head));
}

Run launched(const Made& kernel, const std::vector<std::int64_t>& blocks) {
  Run run = makeRun({kernel});
  for (const std::int64_t block : blocks) {
    std::vector<Launch>& launches = run.units.front().facts.edit().launches;
    launches.push_back({kernel.name, "a.cu", 10 + static_cast<int>(launches.size()), 1, block, 1, 1, 0});
  }
  return run;
}

Run timed(double ms, std::int64_t mebibytes = 500) {
  Run run = makeRun({{"f()"}});
  run.units.front().facts.edit().steps = {{Phase::ptxas, "sm_80"}};
  run.units.front().samples.steps = {{0, static_cast<double>(mebibytes), ms, ms, mebibytes << 20}};
  return run;
}

TEST(Verdict, OneMoreRegisterIsReportedAndPasses) {
  const Comparison comparison = between({{"f()", 58}}, {{"f()", 59}});
  EXPECT_THAT(changesOf(comparison), ElementsAre("changed f()"));
  EXPECT_THAT(breachesOf(comparison), IsEmpty());
  EXPECT_THAT(breachesOf(comparison, "check.fail_on = 'registers-grew'"), ElementsAre("registers-grew"));
}

TEST(Verdict, OnlyNewSpillsFail) {
  EXPECT_THAT(breachesOf(between({{"f()", 32, 80}}, {{"f()", 32, 80}})), IsEmpty());
  EXPECT_THAT(breachesOf(between({{"f()", 32, 80}}, {{"f()", 32, 40}})), IsEmpty());
  EXPECT_THAT(breachesOf(between({{"f()"}}, {{"f()"}, {"g()", 32, 4}})), ElementsAre("spills-grew"));
  const Comparison grown = between({{"f()", 32, 80}}, {{"f()", 32, 88}});
  EXPECT_THAT(breachesOf(grown), ElementsAre("spills-grew"));
  EXPECT_THAT(breachesOf(grown, "check.spill_tolerance = 8"), IsEmpty());
  EXPECT_THAT(breachesOf(grown, "check.warn_on = ['Spills-Grew']"), ElementsAre("warning spills-grew"));
}

TEST(Verdict, SpillsThatABaselineDoesNotStateAreNotZero) {
  EXPECT_THAT(breachesOf(between({{"f()", 32, std::nullopt}}, {{"f()", 32, 80, 2048}})),
              ElementsAre("warning spills-grew"));
}

TEST(Verdict, FewerButLargerBlocksAreNoLoss) {
  EXPECT_THAT(breachesOf(compared(launched({"f()"}, {128}), launched({"f()"}, {256}))), IsEmpty());
  EXPECT_THAT(breachesOf(compared(launched({"f()"}, {256}), launched({"f()"}, {768}))),
              ElementsAre("occupancy-dropped"));
  // The base only did not know of the launch.
  EXPECT_THAT(breachesOf(compared(launched({"f()"}, {}), launched({"f()"}, {768}))), IsEmpty());
}

TEST(Verdict, OnlyANewFailingLaunchFails) {
  const Made hungry{"f()", 128};
  EXPECT_THAT(breachesOf(compared(launched(hungry, {1024}), launched(hungry, {256, 1024}))), IsEmpty());
  const Comparison second = compared(launched(hungry, {1024}), launched(hungry, {2048, 1024}));
  const Verdict verdict = judged(second);
  ASSERT_THAT(breachesOf(second), ElementsAre("launch-will-fail"));
  EXPECT_THAT(verdict.breaches.front().message, HasSubstr("2048"));
}

TEST(Verdict, AGapOnAListedGpuFailsThoughTheBaselineHasIt) {
  const auto run = assessed(makeRun({{"f()"}}), {.gpus = {"H100"}});
  CodeSource none;
  EXPECT_THAT(breachesOf(compare(run, run, {}, none, none)), ElementsAre("unsupported-gpu"));
}

TEST(Verdict, ALostTargetIsOneBreach) {
  const Comparison lost = between(
      {{"f()"}, {"g()"}, {.name = "f()", .arch = "sm_90"}, {.name = "g()", .arch = "sm_90"}}, {{"f()"}, {"g()"}});
  EXPECT_THAT(changesOf(lost), ElementsAre("unmeasured f()", "unmeasured g()"));
  EXPECT_THAT(breachesOf(lost), ElementsAre("architecture-lost"));
  EXPECT_THAT(breachesOf(lost, "[[waiver]]\ncheck='architecture-lost'\narch='9.0'\nreason='r'"),
              ElementsAre("waived architecture-lost"));
  EXPECT_THAT(breachesOf(between({{.name = "f()", .arch = "sm_90"}}, {{.name = "f()", .arch = "sm_90a"}})),
              IsEmpty());
}

TEST(Verdict, AKernelCanLoseAnArchitectureByItself) {
  const Made other{.name = "g()", .arch = "sm_90"};
  EXPECT_THAT(breachesOf(between({{"f()"}, {.name = "f()", .arch = "sm_90"}, other}, {{"f()"}, other})),
              ElementsAre("architecture-lost"));
}

TEST(Verdict, AUnitThatIsLeftOutFailsUnlessItIsDeleted) {
  const culens::Run base = makeRun({{"f()"}, {.name = "g()", .unit = "b.cu"}});
  EXPECT_THAT(breachesOf(compared(base, makeRun({{"f()"}}))), ElementsAre("kernel-unmeasured"));
  const Comparison deleted =
      compared(base, makeRun({{"f()"}}), {.is_deleted = [](const std::string&) { return true; }});
  EXPECT_THAT(changesOf(deleted), ElementsAre("removed g()"));
  EXPECT_THAT(breachesOf(deleted), IsEmpty());
}

TEST(Verdict, FiguresThatAreNoLongerFinalAreNoMeasurement) {
  culens::Run head = makeRun({{"f()", 24}});
  head.units.front().facts.edit().kernels.front().provisional = true;
  EXPECT_THAT(breachesOf(compared(makeRun({{"f()", 155}}), head)), ElementsAre("kernel-unmeasured"));
}

TEST(Verdict, WhatCannotBeComparedIsAWarning) {
  culens::Run broken = makeRun({{"f()"}});
  broken.units.push_back({{"b.cu"}});
  broken.units.back().facts.edit().outcome.status = Status::failed;
  EXPECT_THAT(breachesOf(compared(broken, makeRun({{"f()"}, {.name = "g()", .unit = "b.cu"}}))),
              ElementsAre("warning incomplete-run"));
  culens::Run unread = makeRun({{"f()"}});
  unread.units.front().facts.edit().outcome.source_note = source_not_read;
  EXPECT_THAT(breachesOf(compared(launched({"f()"}, {256}), unread)), ElementsAre("warning kernel-unmeasured"));
  EXPECT_THAT(breachesOf(compared(unread, unread)), IsEmpty());
}

TEST(Verdict, ABudgetThatHoldsOnlyBeforeTheLinkWarns) {
  culens::Run run = makeRun({{"f()", 24}});
  run.units.front().facts.edit().kernels.front().provisional = true;
  EXPECT_THAT(breachesOf(compared(run, run), "[[budget]]\nmax_registers = 64"),
              ElementsAre("warning over-budget"));
  EXPECT_THAT(breachesOf(compared(run, run), "[[budget]]\nmax_registers = 16"), ElementsAre("over-budget"));
}

TEST(Verdict, ASizeBudgetHoldsForAFileOfTablesAlone) {
  culens::Run run = makeRun({{"f()"}});
  run.units.push_back({{"tables.cu"}});
  run.units.back().facts.edit().targets.push_back({.arch = "sm_80", .cubin_bytes = 2000});
  const std::string budget = "[[budget]]\nfile = 'tables.cu'\nmax_total_code_bytes = ";
  EXPECT_THAT(breachesOf(compared(run, run), budget + "1999"), ElementsAre("over-budget"));
  EXPECT_THAT(breachesOf(compared(run, run), budget + "2000"), IsEmpty());
}

TEST(Verdict, AnEmptyOrIncompleteSideNeverPasses) {
  const culens::Run whole = makeRun({{"f()"}});
  culens::Run unfinished = whole;
  unfinished.info.complete = false;
  for (const culens::Run& faulty : {makeRun({}), unfinished, makeRun({{"f()", std::nullopt}})}) {
    EXPECT_EQ(breachesOf(compared(whole, faulty)).at(0), "incomplete-run");
    EXPECT_EQ(breachesOf(compared(faulty, whole)).at(0), "incomplete-run");
  }
}

TEST(Verdict, BudgetsHoldWithinTheirScope) {
  const std::vector<Made> kernels{
      {"ns::gemm<1>()", 100}, {"ns::gemm<2>()", 120}, {"copy()", 200, 0, 1024, "lib/b.cu"}};
  const Comparison same = between(kernels, kernels);
  const auto with = [&](const std::string& budget) { return breachesOf(same, "[[budget]]\n" + budget); };
  EXPECT_THAT(with("kernel='gemm'\nmax_registers=120"), IsEmpty());
  EXPECT_THAT(with("kernel='gemm'\nmax_registers=99"), ElementsAre("over-budget"));
  EXPECT_THAT(with("file='lib'\nmin_occupancy=12.5"), IsEmpty());
  EXPECT_THAT(with("file='lib/*.cu'\nmin_occupancy=0.13"), ElementsAre("over-budget"));
  EXPECT_THAT(with("max_total_code_bytes=3072"), IsEmpty());
  EXPECT_THAT(with("max_total_code_bytes=3071"), ElementsAre("over-budget"));
  EXPECT_THAT(with("arch='sm_90'\nmax_registers=1"), ElementsAre("warning unused-budget"));
  // What cannot be checked does not pass.
  EXPECT_THAT(with("kernel='copy'\nforbid_sass='DFMA'"), ElementsAre("over-budget"));
}

TEST(Verdict, AWaiverCoversItsOwnCheckAndKernel) {
  const Comparison comparison = between({{"f()"}, {"g()"}}, {{"f()", 32, 8}, {"g()", 32, 4}});
  const auto with = [&](const std::string& waiver) {
    return breachesOf(comparison, "[[waiver]]\nreason='r'\n" + waiver);
  };
  EXPECT_THAT(with("check='spills-grew'\nkernel='f'"), ElementsAre("spills-grew", "waived spills-grew"));
  EXPECT_THAT(with("check='spills-grew'\nkernel='h'"),
              ElementsAre("spills-grew", "spills-grew", "warning unused-waiver"));
  EXPECT_THAT(with("check='over-budget'"), ElementsAre("spills-grew", "spills-grew", "info unused-waiver"));
}

TEST(Verdict, OpcodesMatchByMnemonicAndModifiers) {
  EXPECT_TRUE(InstructionRule{"ldg.128"}.matches("LDG.E.128.CONSTANT"));
  EXPECT_TRUE(InstructionRule{"H*MMA"}.matches("HGMMA.64x8x16.F32"));
  EXPECT_FALSE(InstructionRule{"LD"}.matches("LDG.E"));
  EXPECT_FALSE(InstructionRule{"LDG.128"}.matches("LDG.E.64"));
}

TEST(Verdict, CodeGrowthWarnsAndFailsOnlyWhereAsked) {
  const Comparison comparison = between({{"f()", 32, 0, 10 << 20}}, {{"f()", 32, 0, 90 << 20}});
  EXPECT_THAT(breachesOf(comparison), ElementsAre("warning code-grew"));
  EXPECT_THAT(breachesOf(comparison, "check.max_code_growth = 799"), ElementsAre("code-grew"));
  EXPECT_THAT(breachesOf(comparison, "check.max_code_growth = 800"), IsEmpty());
}

TEST(Verdict, TimesAreHeldAgainstTheNoiseAndFailOnlyWhereAsked) {
  const auto after = [](const std::vector<double>& history) {
    CompareOptions options;
    options.history = [&] { return CostHistory{{{"a.cu"}, {{{Phase::ptxas, "sm_80"}, history}}}}; };
    return compared(timed(10'000), timed(14'000), options);
  };
  const Comparison steady = after({10'000, 10'100, 30'000, 30'200, 30'100});
  EXPECT_TRUE(steady.costs.at(0).time_stands_out);
  EXPECT_THAT(breachesOf(steady), IsEmpty());
  EXPECT_THAT(breachesOf(steady, "check.max_time_growth = 30"), ElementsAre("time-grew"));
  EXPECT_THAT(breachesOf(steady, "check.max_time_growth = 50"), IsEmpty());
  EXPECT_THAT(breachesOf(after({10'000, 13'000, 9'000, 12'000}), "check.max_time_growth = 30"), IsEmpty());
  EXPECT_THAT(breachesOf(compared(timed(10'000), timed(10'000, 900)), "check.max_memory_growth = 50"),
              ElementsAre("memory-grew"));
}

TEST(Markdown, StaysUnderTheCommentLimitWithTheWorstFirst) {
  std::vector<Made> base;
  std::vector<Made> head;
  for (int index = 0; index < 600; ++index) {
    base.push_back({"k" + std::to_string(index) + "_" + std::string(70, 'x') + "()"});
    head.push_back({base.back().name, 32, 4 + index});
  }
  const Comparison comparison = between(base, head);
  const std::string markdown = outlineMarkdown(comparisonOutline(comparison, judged(comparison), {}, true));
  EXPECT_LT(markdown.size(), 65'536U);
  EXPECT_GT(markdown.size(), 30'000U);
  EXPECT_THAT(markdown, testing::StartsWith("## ❌ culens: Failed on spills-grew"));
  EXPECT_LT(markdown.find("k599"), markdown.find("k598"));
  EXPECT_LT(markdown.find("k598"), markdown.find("<details>"));
  EXPECT_THAT(markdown, HasSubstr("more, in the HTML and JSON reports"));
}

} // namespace
} // namespace culens

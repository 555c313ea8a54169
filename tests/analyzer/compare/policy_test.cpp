#include "tests/analyzer/compare/made_runs.h"

#include <gmock/gmock.h>

#include <random>

namespace culens {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

Policy policyFrom(const std::string& text) { return parsePolicy(text, "culens.toml"); }

TEST(Policy, LimitsAreReadInTheirMetricsOwnUnits) {
  const auto limit = [](const std::string& line) {
    return policyFrom("[[budget]]\n" + line).budgets.at(0).limits.at(0).value;
  };
  EXPECT_EQ(limit("min_occupancy = 25"), 0.25);
  EXPECT_EQ(limit("min_occupancy = 0.25"), 0.25);
  EXPECT_EQ(limit("min_occupancy = 1"), 1);
  EXPECT_EQ(limit("max_ptxas_seconds = 1.5"), 1500);
  EXPECT_EQ(policyFrom("check.max_code_growth = 5").max_code_growth, 0.05);
}

TEST(Policy, TheWayAFileIsWrittenChangesNothing) {
  const Policy policy = policyFrom("\xEF\xBB\xBF[check]\r\nfail_on = 'Registers-Grew'\r\n[[budget]]\r\n"
                                   "arch = ['90', 'SM_80']\r\nmax_registers = 64\r\n");
  EXPECT_THAT(policy.fail_on, ElementsAre("registers-grew"));
  EXPECT_THAT(policy.budgets.at(0).scope.archs, ElementsAre("sm_90", "sm_80"));
  EXPECT_EQ(policy.budgets.at(0).scope.line, 3);
}

TEST(Policy, AMistakeIsRefusedWithItsLine) {
  for (const auto& [text, cause] :
       {std::pair("[check]\nfail_on = 'stack-grew'\nwarn_on = 'stack-grew'", ":3: `warn_on` holds"),
        std::pair("[check]\nwarn_on = 'incomplete-run'", ":2: `warn_on` holds \"incomplete-run\""),
        std::pair("[check]\nspill_tolerance = -1", ":2: `spill_tolerance` has to be"),
        std::pair("[check]\nmax_code_growth = nan", ":2: `max_code_growth` has to be"),
        std::pair("[budget]\nmax_registers = 1", "two brackets"),
        std::pair("[[budget]]\nforbid_sass = 'LDL, STL'", ":2: `forbid_sass` holds"),
        std::pair("[[waiver]]\nreason = 'r'", "`check` is required"),
        std::pair("[[waiver]]\ncheck = 'spills-grew'\nreason = ' '", ":3: `reason` is required")})
    EXPECT_THAT([&] { policyFrom(text); }, testing::ThrowsMessage<std::exception>(HasSubstr(cause))) << text;
}

TEST(Policy, AFolderCoversItsFilesAndNotItsNamesakes) {
  const auto run = assessed(makeRun({{.name = "f()", .unit = "src/gemm/a.cu"}}));
  const auto covers = [&](const char* file) { return Scope{.file = file}.covers({&run->kernels.at(0)}); };
  for (const char* file : {"src", "src/", "./src/gemm", "*/a.cu", "src/gemm/a.cu"})
    EXPECT_TRUE(covers(file)) << file;
  for (const char* file : {"sr", "gemm", "src/gemm/a", "src/gemm/a.cuh"})
    EXPECT_FALSE(covers(file)) << file;
}

TEST(Policy, ABudgetOnOccupancyDoesNotVouchForUnknownDynamicSharedMemory) {
  culens::Run run = makeRun({{"f()"}});
  const std::string budget = "[[budget]]\nmin_occupancy = 50";
  const auto result = [&] {
    const Verdict verdict = judged(compared(run, run), budget);
    return std::ranges::find(verdict.checks, "over-budget", &CheckOutcome::check)->result;
  };
  EXPECT_EQ(result(), CheckResult::passed);
  run.units.front().facts.edit().kernels.front().uses_dynamic_shared = true;
  EXPECT_EQ(result(), CheckResult::not_run);
}

TEST(Policy, AStricterOneNeverPassesWhatALaxerOneFails) {
  const std::array stricter{"check.fail_on = ['registers-grew', 'kernel-removed', 'not-run']",
                            "check.max_code_growth = 1", "[[budget]]\nmax_registers = 40"};
  std::mt19937 random(13); // NOLINT(bugprone-random-generator-seed): a failure has to repeat.
  const auto any_run = [&] {
    std::vector<Made> kernels;
    for (const char* name : {"first()", "second()", "third()"})
      if (kernels.empty() || random() % 4 > 0)
        kernels.push_back({name, 24 + 8 * (random() % 4), random() % 8 == 0 ? 16 : 0});
    return makeRun(kernels);
  };
  std::set<bool> outcomes;
  for (int round = 0; round < 200; ++round) {
    const Comparison comparison = compared(any_run(), any_run());
    const bool passes = judged(comparison).passes();
    outcomes.insert(passes);
    ASSERT_TRUE(passes || !judged(comparison, stricter.at(random() % stricter.size())).passes()) << round;
    ASSERT_TRUE(judged(comparison, "check.warn_on = ['spills-grew', 'occupancy-dropped']").passes()) << round;
  }
  EXPECT_EQ(outcomes.size(), 2U);
}

} // namespace
} // namespace culens

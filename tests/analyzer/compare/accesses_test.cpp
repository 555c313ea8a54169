#include "analyzer/compare/change_class.h"
#include "analyzer/report/ci/comparison_outline.h"
#include "analyzer/report/json/baseline_file.h"
#include "analyzer/report/json/json_report.h"
#include "tests/analyzer/compare/made_runs.h"

#include <gmock/gmock.h>

#include <deque>
#include <random>

namespace culens {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr const char* on_request = "check.fail_on = 'access-worse'";

/// A 4-byte load from shared memory.
Access load(std::int64_t line, std::int64_t ratio, std::int64_t requests = 1000) {
  return {
      .file = "a.cu", .line = line, .width = 4, .requests = requests, .cost = requests * ratio, .ideal = requests};
}

Access gather(std::int64_t line) { return {.line = line, .width = 4, .requests = 1000, .basis = Basis::data}; }

class Accesses : public testing::Test {
protected:
  using Side = std::shared_ptr<const Assessment>;

  /// A run of one kernel that does these accesses and little else.
  Side predicted(std::vector<Access> accesses, const std::vector<Assumption>& assumptions = {},
                 const std::optional<LoopSummary>& loop = {}) {
    double work = 100;
    for (const Access& access : accesses)
      work += static_cast<double>(access.cost.value_or(0));
    for (Access& access : accesses) {
      access.share = static_cast<double>(access.cost.value_or(0) - access.ideal.value_or(0)) / work;
      access.basis = access.cost && !assumptions.empty() ? Basis::assumed : access.basis;
    }
    Assessment side = *assessed(makeRun({{"f()"}}));
    side.kernels.at(0).prediction = &predictions_.emplace_back(
        Prediction{.assumptions = assumptions, .accesses = std::move(accesses), .hot_loop = loop});
    side.kernels.at(0).bound = std::make_shared<Bound>(Bound{static_cast<std::int64_t>(work), "l1"});
    return std::make_shared<const Assessment>(std::move(side));
  }

  static Comparison between(const Side& base, const Side& head) {
    CodeSource none;
    return compare(base, head, {}, none, none);
  }

  static std::vector<Side> inEveryForm(const Side& side) {
    return {side, std::make_shared<const Assessment>(readReportJson(reportJson(*side), "report.json")),
            std::make_shared<const Assessment>(readReportJson(baselineJson(*side), "baseline.json"))};
  }

  static std::string textOf(const Comparison& comparison) {
    return outlineText(comparisonOutline(comparison, judged(comparison), {}, true), {}, {.width = 200});
  }

  static CheckResult resultOf(const Comparison& comparison, const std::string& settings, const char* check) {
    const Verdict verdict = judged(comparison, settings);
    return std::ranges::find(verdict.checks, check, &CheckOutcome::check)->result;
  }

private:
  std::deque<Prediction> predictions_;
};

TEST_F(Accesses, ANewConflictWarnsAndFailsOnRequestAgainstEveryKindOfBaseline) {
  for (const Side& base : inEveryForm(predicted({load(20, 1), load(21, 1)}))) {
    const Comparison comparison = between(base, predicted({load(25, 1), load(26, 32)}));
    EXPECT_EQ(classOf(comparison.changes.at(0)), ChangeClass::worse);
    EXPECT_THAT(breachesOf(comparison), ElementsAre("warning access-worse"));
    EXPECT_THAT(breachesOf(comparison, on_request), ElementsAre("access-worse"));
    EXPECT_EQ(judged(comparison).breaches.at(0).line, 26);
    EXPECT_THAT(textOf(comparison), testing::AllOf(HasSubstr("Worse: f on sm_80: cost of the 4-byte shared load"),
                                                   HasSubstr("→ 32×"), HasSubstr("2100 → 33100")));
  }
}

TEST_F(Accesses, AConflictThatIsMendedIsAnImprovementUnlessItOnlyLostItsNumber) {
  const Side base = predicted({load(20, 32)});
  EXPECT_EQ(classOf(between(base, predicted({load(20, 1)})).changes.at(0)), ChangeClass::better);
  const Comparison hidden = between(base, predicted({gather(20)}));
  EXPECT_EQ(classOf(hidden.changes.at(0)), ChangeClass::slight);
  EXPECT_EQ(resultOf(hidden, on_request, "access-worse"), CheckResult::not_run);
}

TEST_F(Accesses, ALineThatCostsLittleIsListedAndGivesNoWarning) {
  const Comparison comparison =
      between(predicted({load(5, 1, 100'000), load(9, 1, 10)}), predicted({load(5, 1, 100'000), load(9, 8, 10)}));
  EXPECT_THAT(breachesOf(comparison, on_request), IsEmpty());
  EXPECT_THAT(textOf(comparison), HasSubstr("1× → 8×"));
}

TEST_F(Accesses, MendingAColdLineHidesNoHotOne) {
  for (const Side& base : inEveryForm(predicted({load(5, 1, 100'000), load(9, 32, 10)})))
    EXPECT_THAT(breachesOf(between(base, predicted({load(5, 8, 100'000), load(9, 1, 10)}))),
                ElementsAre("warning access-worse"));
}

TEST_F(Accesses, AnAssumptionIsNamedAndABlockThatBecameKnownIsNoRegression) {
  const std::vector<Assumption> stride{{"stride", "4096"}};
  const Comparison assumed = between(predicted({load(5, 1)}), predicted({load(5, 32)}, stride));
  EXPECT_THAT(judged(assumed).breaches.at(0).message, HasSubstr("(assuming stride = 4096)"));
  EXPECT_TRUE(judged(assumed).passes());
  for (const Side& base : inEveryForm(predicted({load(5, 1)}, {{"block", "256"}})))
    EXPECT_EQ(resultOf(between(base, predicted({load(5, 32)})), on_request, "access-worse"), CheckResult::not_run);
}

TEST_F(Accesses, AMissingPredictionIsNotRunAndMattersOnlyOnRequest) {
  const Comparison comparison = between(assessed(makeRun({{"f()", 30}})), predicted({load(5, 32)}));
  EXPECT_EQ(resultOf(comparison, "", "access-worse"), CheckResult::not_run);
  EXPECT_THAT(breachesOf(comparison, "check.fail_on = 'not-run'"), IsEmpty());
  EXPECT_THAT(breachesOf(comparison, "check.fail_on = ['not-run', 'access-worse']"), ElementsAre("not-run"));
}

TEST_F(Accesses, ABudgetFailsOnAKnownLaunchAndWarnsOnAnAssumedOne) {
  const auto breaches = [](const Side& side, const std::string& settings) {
    return breachesOf(between(side, side), settings);
  };
  const Side known = predicted({load(5, 4)});
  const Side assumed = predicted({load(5, 4)}, {{"n", "4096"}});
  const Side unpredicted = assessed(makeRun({{"f()"}}));
  for (const std::string limit :
       {"[[budget]]\nmax_shared_cost_ratio = 2", "[[budget]]\nmax_bound_cycles = 4000"}) {
    EXPECT_THAT(breaches(known, limit), ElementsAre("over-budget"));
    for (const Side& side : {assumed, unpredicted}) {
      EXPECT_THAT(breaches(side, limit), ElementsAre("warning over-budget"));
      EXPECT_THAT(breaches(side, "check.fail_on = 'over-budget'\n" + limit), ElementsAre("over-budget"));
    }
    EXPECT_EQ(parseSettings(limit, "culens.toml").predictions, PredictionScope::all);
  }
  EXPECT_THAT(breaches(known, "[[budget]]\nmax_shared_cost_ratio = 4\nmax_global_cost_ratio = 1"), IsEmpty());
  const Side of_data = predicted({gather(5)});
  EXPECT_THAT(judged(between(of_data, of_data), "[[budget]]\nmax_shared_cost_ratio = 1").omissions,
              Contains(testing::Field(&Omission::reason, HasSubstr("depend on data"))));
}

TEST_F(Accesses, TheHotLoopShowsWhatItLostAndGained) {
  const LoopSummary wide{.instructions = 544, .mix = {{"FFMA", 512}, {"LDS.128", 32}}};
  const LoopSummary narrow{.instructions = 640, .mix = {{"FFMA", 512}, {"LDS", 128}}};
  for (const Side& base : inEveryForm(predicted({}, {}, wide))) {
    EXPECT_THAT(textOf(between(base, predicted({}, {}, narrow))),
                testing::AllOf(HasSubstr("Was: 512 FFMA, 32 LDS.128"), HasSubstr("LDS 0 → 128, LDS.128 32 → 0")));
    EXPECT_THAT(between(base, predicted({}, {}, wide)).changes, IsEmpty());
  }
}

TEST_F(Accesses, MovedLinesAndLargerLaunchesChangeNothingAndAHeavyConflictAlwaysShows) {
  std::mt19937 random(15); // NOLINT(bugprone-random-generator-seed): a failure has to repeat.
  const auto any = [&](int limit) { return static_cast<std::int64_t>(random() % static_cast<unsigned>(limit)); };
  for (int round = 0; round < 100; ++round) {
    const std::int64_t shift = any(4);
    const std::int64_t scale = 1 + any(2);
    std::vector<Access> before;
    std::vector<Access> after;
    for (std::int64_t line = any(6); line < 6; ++line) {
      const std::int64_t ratio = 1 << any(3);
      const std::int64_t requests = 1000 << any(2);
      before.push_back(load(line, ratio, requests));
      after.push_back(load(line + shift, ratio, requests * scale));
    }
    std::vector<Access> regressed = after;
    Access& hit = regressed.at(static_cast<std::size_t>(any(static_cast<int>(regressed.size()))));
    hit.cost = hit.requests * 32;
    for (const Side& base : inEveryForm(predicted(before))) {
      ASSERT_THAT(between(base, predicted(after)).changes, IsEmpty()) << round;
      ASSERT_THAT(judged(between(base, predicted(regressed))).breaches,
                  Contains(testing::Field(&Breach::line, hit.line)))
          << round;
    }
  }
}

} // namespace
} // namespace culens

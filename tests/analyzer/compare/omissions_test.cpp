#include "analyzer/compare/change_class.h"
#include "analyzer/report/ci/ci_formats.h"
#include "analyzer/report/ci/comparison_outline.h"
#include "analyzer/report/json/baseline_file.h"
#include "analyzer/report/json/json_report.h"
#include "tests/analyzer/compare/made_runs.h"

#include <gmock/gmock.h>

namespace culens {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsSupersetOf;
using testing::Not;

std::vector<std::string> checksWith(CheckResult result, const Verdict& verdict) {
  std::vector<std::string> names;
  for (const CheckOutcome& outcome : verdict.checks)
    // These runs have no predictions, and accesses_test.cpp covers what that means.
    if (outcome.result == result && outcome.check != "access-worse" &&
        std::ranges::count(predictedRules(), outcome.check) == 0)
      names.push_back(outcome.check);
  return names;
}

std::vector<std::string> notRun(const Run& base, const Run& head, const std::string& settings = "") {
  return checksWith(CheckResult::not_run, judged(compared(base, head), settings));
}

/// A run of one kernel, with one thing changed.
Run runWith(const std::function<void(UnitFacts&)>& change = [](UnitFacts&) {}) {
  Run run = makeRun({{"f()"}});
  change(run.units.front().facts.edit());
  return run;
}

Run unreadRun() {
  return runWith([](UnitFacts& facts) { facts.outcome.source_note = source_not_read; });
}

std::string textOf(const Comparison& comparison, const Verdict& verdict) {
  return outlineText(comparisonOutline(comparison, verdict, {}, true), {}, {});
}

TEST(NotRun, TwoPlainRunsLeaveNothingOut) {
  EXPECT_THAT(notRun(runWith(), runWith()), IsEmpty());
  EXPECT_THAT(checksWith(CheckResult::passed, judged(compared(runWith(), runWith()))),
              IsSupersetOf({"spills-grew", "launch-will-fail", "compile-failed"}));
}

TEST(NotRun, WithoutABaselineNothingIsCompared) {
  CodeSource none;
  const Verdict verdict = judge(compared(runWith(), runWith()), {}, none, false);
  EXPECT_THAT(checksWith(CheckResult::passed, verdict), Contains("compile-failed"));
  EXPECT_THAT(checksWith(CheckResult::not_run, verdict), IsSupersetOf({"spills-grew", "occupancy-dropped"}));
  EXPECT_TRUE(judge(compared(runWith(), runWith()), {.fail_on = {"not-run"}}, none, false).passes());
}

TEST(NotRun, NorIsARunWithItself) {
  CodeSource none;
  const auto run = assessed(runWith());
  EXPECT_THAT(checksWith(CheckResult::not_run, judged(compare(run, run, {}, none, none))),
              Contains("spills-grew"));
}

TEST(NotRun, IsNamedInEveryFormat) {
  const Comparison comparison = compared(unreadRun(), unreadRun());
  const Verdict verdict = judged(comparison);
  const ReportOutline outline = comparisonOutline(comparison, verdict, {}, true);
  const auto same = [](const std::string& file) { return file; };
  EXPECT_TRUE(verdict.passes());
  EXPECT_THAT(outline.verdict, HasSubstr("not run"));
  for (const std::string& text : {textOf(comparison, verdict), outlineMarkdown(outline), outlineHtml(outline),
                                  comparisonJson(comparison, verdict), verdictSarif(comparison, verdict, same),
                                  verdictJunit(comparison, verdict, same)})
    EXPECT_THAT(text, testing::AllOf(HasSubstr("launch-will-fail"), HasSubstr("the source was not read")));
  EXPECT_THAT(verdictJunit(comparison, verdict, same), HasSubstr(R"(name="launch-will-fail"><skipped)"));
}

TEST(NotRun, FailsOnRequestUnlessItIsWaived) {
  const Comparison comparison = compared(runWith(), unreadRun());
  EXPECT_THAT(breachesOf(comparison, "check.fail_on = 'not-run'"), Contains("not-run"));
  EXPECT_TRUE(judged(comparison, "check.fail_on = 'not-run'\n[[waiver]]\ncheck='not-run'\nfile='a.cu'\nreason='r'")
                  .passes());
}

TEST(NotRun, SpillsThatAreNoLongerReadFail) {
  const culens::Run unread = runWith([](UnitFacts& facts) {
    facts.steps = {{Phase::ptxas, "sm_80"}};
    facts.kernels.front().spill_stores.reset();
  });
  EXPECT_THAT(breachesOf(compared(runWith(), unread)), ElementsAre("kernel-unmeasured"));
  EXPECT_THAT(notRun(unread, unread), ElementsAre("spills-grew"));
}

TEST(NotRun, FiguresFromBeforeTheLinkProveNothing) {
  culens::Run unlinked = runWith([](UnitFacts& facts) { facts.kernels.front().provisional = true; });
  EXPECT_THAT(notRun(unlinked, unlinked), IsSupersetOf({"spills-grew", "occupancy-dropped", "launch-will-fail"}));
  EXPECT_THAT(notRun(unlinked, runWith()), Contains("occupancy-dropped"));
  unlinked.info.kind = RunKind::recording;
  EXPECT_THAT(breachesOf(compared(runWith(), unlinked)), IsEmpty());
}

TEST(NotRun, AKernelWithoutMachineCodeEscapesNoBudget) {
  const culens::Run run = makeRun({{"f()"}, {"g()", std::nullopt, std::nullopt, 0, "b.cu", "compute_80"}});
  EXPECT_THAT(notRun(run, run), Contains("spills-grew"));
  EXPECT_THAT(breachesOf(compared(run, run), "[[budget]]\nmax_registers = 32"), ElementsAre("over-budget"));
  const culens::Run shipped = makeRun({{"f()"}, {"f()", std::nullopt, std::nullopt, 0, "a.cu", "compute_80"}});
  EXPECT_THAT(notRun(shipped, shipped, "[[budget]]\nmax_registers = 32"), IsEmpty());
}

TEST(NotRun, ABaselineOfOneFileDoesNotVouchForTheRest) {
  culens::Run base = runWith();
  const culens::Run head = makeRun({{"f()"}, {.name = "g()", .unit = "b.cu"}});
  EXPECT_THAT(notRun(base, head), IsEmpty());
  base.info.part = "a.cu";
  EXPECT_THAT(notRun(base, head), Contains("occupancy-dropped"));
  CodeSource none;
  const auto file = std::make_shared<const Assessment>(readReportJson(baselineJson(*assessed(base)), "b.json"));
  EXPECT_THAT(checksWith(CheckResult::not_run, judged(compare(file, assessed(head), {}, none, none))),
              Contains("occupancy-dropped"));
}

TEST(NotRun, ALaunchThatIsNoLongerConstantIsNotKnownToFit) {
  const auto launching = [](Figure block) {
    return runWith([&](UnitFacts& facts) { facts.launches.push_back({"f()", "a.cu", 9, 1, block, 1, 1, 0}); });
  };
  EXPECT_THAT(notRun(launching(256), launching(std::nullopt)), Contains("launch-will-fail"));
  EXPECT_THAT(notRun(launching(256), launching(128)), IsEmpty());
  // The baseline could not have known of it, and nothing changed.
  EXPECT_TRUE(judged(compared(unreadRun(), launching(2048))).passes());
  EXPECT_THAT(notRun(unreadRun(), launching(2048)), Contains("launch-will-fail"));
}

TEST(NotRun, NorIsALaunchThatIsNoLongerSeen) {
  const culens::Run launched =
      runWith([](UnitFacts& facts) { facts.launches.push_back({"f()", "a.cu", 9, 1, 256, 1, 1, 0}); });
  EXPECT_THAT(notRun(launched, runWith()), IsSupersetOf({"launch-will-fail", "occupancy-dropped"}));
  EXPECT_THAT(notRun(runWith(), launched), IsEmpty());
}

TEST(NotRun, ABudgetSaysWhichOfItsTargetsIsMissing) {
  EXPECT_THAT(notRun(runWith(), runWith(), "[[budget]]\nmax_registers = 32\narch = ['80', '90']"),
              ElementsAre("over-budget"));
}

TEST(Occupancy, IsComparedAtOneLaunchIfOnlyOneSideKnowsIt) {
  const auto with = [](std::int64_t registers, Figure block) {
    return runWith([&](UnitFacts& facts) {
      facts.kernels.front().registers = registers;
      if (block)
        facts.launches.push_back({"f()", "a.cu", 9, 1, block, 1, 1, 0});
    });
  };
  // Eight assumed blocks of 256 threads, and then eight known ones of 128.
  EXPECT_THAT(breachesOf(compared(with(32, {}), with(64, 128))), ElementsAre("occupancy-dropped"));
  // Only two blocks of 768 threads fit, with either number of registers.
  EXPECT_THAT(breachesOf(compared(with(24, {}), with(25, 768))), IsEmpty());
  EXPECT_THAT(breachesOf(compared(with(24, 256), with(24, 768))), ElementsAre("occupancy-dropped"));
}

TEST(Opcodes, ATypeAloneStandsForEveryInstructionOfIt) {
  for (const char* pattern : {"*.f64", ".f64", "f64", "F64"}) {
    EXPECT_TRUE(InstructionRule{pattern}.matches("fma.rn.f64")) << pattern;
    EXPECT_FALSE(InstructionRule{pattern}.matches("fma.rn.f32")) << pattern;
  }
  EXPECT_TRUE(InstructionRule{"F2F"}.matches("F2F.F64.F32"));
  EXPECT_FALSE(InstructionRule{"add"}.matches("atom.add.f32"));
}

TEST(Names, EveryFormatHasTheShortOne) {
  const auto named = [](Figure spills) {
    culens::Run run = makeRun({{"library::entry<" + std::string(100, 'T') + ">()", 32, spills}});
    run.units.front().facts.edit().kernels.front().id = "id";
    run.units.front().facts.edit().kernels.front().alias = "Gemm";
    return assessed(std::move(run));
  };
  CodeSource none;
  const Comparison comparison = compare(named(0), named(8), {}, none, none);
  const Verdict verdict = judged(comparison);
  const auto same = [](const std::string& file) { return file; };
  for (const std::string& text :
       {textOf(comparison, verdict), outlineMarkdown(comparisonOutline(comparison, verdict, {}, true)),
        verdictSarif(comparison, verdict, same), verdictJunit(comparison, verdict, same)})
    EXPECT_THAT(text, testing::AllOf(HasSubstr("Gemm"), Not(HasSubstr("TTTT")), Not(HasSubstr("...>"))));
}

TEST(NotRun, TimesNeedBothSides) {
  EXPECT_THAT(notRun(runWith(), runWith(), "check.max_time_growth = 10"), ElementsAre("time-grew"));
  const culens::Run spared = runWith([](UnitFacts& facts) { facts.steps = {{Phase::ptxas, "sm_80"}}; });
  const std::string budget = "[[budget]]\nmax_ptxas_seconds = 1";
  EXPECT_THAT(notRun(spared, spared, budget), ElementsAre("over-budget"));
  EXPECT_THAT(breachesOf(compared(runWith(), runWith()), budget), ElementsAre("over-budget"));
}

TEST(NotRun, ARuleThatIsSwitchedOffCannotFail) {
  EXPECT_THAT(notRun(runWith(), runWith(), "check.fail_on = 'local-memory'\nrules.local-memory = 'off'"),
              ElementsAre("local-memory"));
}

TEST(Baseline, AnExperimentThatStandsForACommitFails) {
  const auto with_flags = [](const char* commit, const std::string& flags) {
    culens::Run run =
        runWith([&](UnitFacts& facts) { facts.steps = {{Phase::ptxas, "sm_80", "ptxas -m64 " + flags}}; });
    run.info.commit = commit;
    run.info.added_flags = flags;
    return run;
  };
  Comparison comparison = compared(with_flags("one", "-maxrregcount=24"), with_flags("two", ""));
  EXPECT_THAT(breachesOf(comparison), IsEmpty());
  comparison.base_choice.made_otherwise = true;
  EXPECT_THAT(breachesOf(comparison), ElementsAre("baseline-mismatch"));
}

TEST(ChangeClass, ALargeDropInCodeIsNoSlightChange) {
  const Comparison comparison =
      compared(makeRun({{"f()", 32, 0, 10'000}, {"g()", 30}}), makeRun({{"f()", 32, 0, 3'000}, {"g()", 31}}));
  EXPECT_EQ(countChanges(comparison).text(), "1 much larger or smaller, 1 slightly changed, 0 unchanged");
  EXPECT_THAT(textOf(comparison, judged(comparison)), HasSubstr("Much smaller: f on sm_80: bytes of code"));
}

TEST(ChangeClass, AFigureThatOneSideLacksMakesNoHeadline) {
  const culens::Run base = runWith([](UnitFacts& facts) {
    facts.kernels.front().spill_stores.reset();
    facts.kernels.front().stack_bytes = 64;
  });
  const Comparison comparison = compared(base, runWith());
  EXPECT_EQ(classOf(comparison.changes.at(0)), ChangeClass::slight);
  EXPECT_THAT(textOf(comparison, judged(comparison)), Not(HasSubstr("Better")));
}

TEST(Settings, ADeepKeyIsRefusedHoweverItIsWritten) {
  const auto repeated = [](std::string_view text, int times) {
    std::string all;
    for (int time = 0; time < times; ++time)
      all += text;
    return all;
  };
  for (const std::string& text :
       {"a" + repeated(".a", 100'000) + " = 1", "['a'" + repeated(".'#'", 100'000) + "]",
        "x = \"\"\"\"q\"\"\"\"\n\"\\\"\"" + repeated(" . a", 100'000) + " = 1",
        "a = [\n" + repeated("{a" + repeated(".a", 200) + " = [\n", 100) + repeated("]}", 100) + "]"})
    EXPECT_THAT([&] { std::ignore = parseSettings(text, "culens.toml"); },
                testing::ThrowsMessage<std::exception>(HasSubstr("dots outside quotes")));
  const std::string files = "# " + repeated(".", 999) + "\n[[link]]\nfiles = [" + repeated("'a.cu', ", 999) + "]";
  EXPECT_EQ(parseSettings(files, "culens.toml").links.at(0).files.size(), 999U);
  const std::string budgets = "budget = [" + repeated("{ min_occupancy = 12.5 },", 999) + "]";
  EXPECT_EQ(parsePolicy(budgets, "culens.toml").budgets.size(), 999U);
}

} // namespace
} // namespace culens

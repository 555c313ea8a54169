#include "analyzer/findings/access_costs.h"
#include "analyzer/findings/assess.h"
#include "analyzer/findings/launch_inputs.h"
#include "analyzer/findings/prediction_choice.h"
#include "analyzer/model/kernel_prediction.h"

#include <gmock/gmock.h>

namespace culens {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

Kernel kernelToPredict(const std::string& family, int number, int target = 0) {
  const std::string name = family + "<" + std::to_string(number) + ">()";
  return {.id = name,
          .name = name,
          .family = family,
          .file = "k.cu",
          .line = 1,
          .arch = target == 0 ? "sm_90" : "sm_120",
          .target = target,
          .registers = 16,
          .shared_bytes = 4096,
          .code_bytes = 16 << 10};
}

Unit unitToPredict() {
  const Launch launch{"k<0>()", "k.cu", 30, 1, 256, 1, 1, 0};
  return {.name = {"k.cu"},
          .facts = UnitFacts{.targets = {{.arch = "sm_90"}, {.arch = "sm_120"}},
                             .kernels = {kernelToPredict("k", 0)},
                             .launches = {launch},
                             .sources = {{"k.cu"}}}};
}

Access conflictAt(int line, double share) {
  return {
      .file = "k.cu", .line = line, .width = 4, .requests = 1000, .cost = 32'000, .ideal = 1000, .share = share};
}

/// Predicted for the launch that the unit has with no settings.
Assessment assessAccesses(std::vector<Access> accesses, const Settings& settings = {},
                          Unit unit = unitToPredict()) {
  const Assessment bare = assess(std::make_shared<const Run>(Run{.units = {unit}}), {});
  const Prediction prediction{.block = {256, 1, 1},
                              .grid = {1024, 1, 1},
                              .assumptions = {{"n", "4096"}},
                              .accesses = std::move(accesses),
                              .work = {{"l1", 1e6}}};
  unit.predictions = {std::make_shared<KernelPrediction>(
      KernelPrediction{"k<0>()", 0, 1, launchInputsOf(bare.kernels.at(0), {}), prediction})};
  return assess(std::make_shared<const Run>(Run{.units = {unit}}), settings);
}

std::vector<std::string> placesOf(const Assessment& assessment) {
  std::vector<std::string> places;
  places.reserve(assessment.findings.size());
  for (const Finding& finding : assessment.findings)
    places.push_back(finding.rule + " " + std::to_string(finding.line.value_or(0)));
  return places;
}

TEST(PredictedRules, RankLinesByTheirShareOfTheCost) {
  Access strided = conflictAt(9, 0.3);
  strided.space = MemorySpace::global;
  strided.basis = Basis::assumed;
  const Assessment assessment = assessAccesses({conflictAt(5, 0.2), conflictAt(7, 0.45), strided});
  EXPECT_THAT(placesOf(assessment), ElementsAre("bank-conflict 7", "bank-conflict 5", "uncoalesced-access 9"));
  EXPECT_THAT(assessment.findings[0].message, HasSubstr("32,000 wavefronts where 1,000 would do"));
  EXPECT_THAT(assessment.findings[0].message, testing::Not(HasSubstr("assuming")));
  EXPECT_THAT(assessment.findings[2].message, HasSubstr("assuming n = 4096"));
}

TEST(PredictedRules, AdviseNoPaddingForAtomicsOnOneWord) {
  Access atomic = conflictAt(5, 0.9);
  atomic.kind = AccessKind::atomic;
  atomic.lanes = {0, 128, std::nullopt, std::nullopt};
  EXPECT_THAT(accessRemedy(atomic), HasSubstr("pad the array"));
  atomic.lanes[1] = 0;
  EXPECT_THAT(assessAccesses({atomic}).findings.at(0).remedy, HasSubstr("one lane"));
}

TEST(PredictedRules, AreQuietWhereThereIsLittleOrNothingToGain) {
  std::vector<Access> accesses(5, conflictAt(5, 0.9));
  accesses[0].share = 0.02;
  accesses[1].cost = 1250;
  accesses[2] = {.file = "k.cu", .line = 5, .requests = 1000, .basis = Basis::data};
  accesses[3].depends_on = {"stride"};
  accesses[4].file = "/toolkit/sort.cuh";
  EXPECT_THAT(placesOf(assessAccesses(accesses)), IsEmpty());
}

TEST(PredictedRules, ReportALibrarysKernelAtItsUseUnlessItIsTheToolkits) {
  Unit unit = unitToPredict();
  Kernel& kernel = unit.facts.edit().kernels.front();
  std::tie(kernel.file, kernel.use_file, kernel.use_line) = std::tuple("/library/gemm.h", "k.cu", 20);
  const Assessment assessment = assessAccesses({conflictAt(20, 0.5)}, {}, unit);
  ASSERT_THAT(placesOf(assessment), ElementsAre("bank-conflict 20"));
  EXPECT_EQ(assessment.findings[0].related.at(0).file, "/library/gemm.h");
  EXPECT_THAT(assessment.findings[0].remedy, HasSubstr("--unfold"));
  unit.facts.edit().kernels.front().library = true;
  EXPECT_THAT(placesOf(assessAccesses({conflictAt(20, 0.5), conflictAt(4, 0.2)}, {}, unit)),
              ElementsAre("bank-conflict 4"));
}

TEST(PredictedRules, RaiseErrorsOnlyForALaunchThatIsCertain) {
  std::vector<Access> accesses{conflictAt(5, 0), conflictAt(6, 0)};
  accesses[0].misaligned_at = 2;
  accesses[1].out_of_bounds_at = 4100;
  const Assessment assessment = assessAccesses(accesses);
  EXPECT_THAT(placesOf(assessment), ElementsAre("misaligned-access 5", "shared-out-of-bounds 6"));
  EXPECT_EQ(assessment.findings[1].severity, Severity::error);
  EXPECT_THAT(assessment.findings[1].message, HasSubstr("byte 4,100, but its block has 4,096 bytes"));

  Unit guarded = unitToPredict();
  guarded.facts.edit().launches.front().uncertain = true;
  EXPECT_THAT(placesOf(assessAccesses(accesses, {}, guarded)), IsEmpty());
}

TEST(PredictedRules, DropAPredictionThatIsForAnotherLaunch) {
  const Assessment assessment =
      assessAccesses({conflictAt(5, 0.9)}, {.launches = {{.kernel = "k", .grid = Extent{2, 1, 1}}}});
  EXPECT_EQ(assessment.kernels[0].prediction, nullptr);
  EXPECT_THAT(placesOf(assessment), IsEmpty());
  EXPECT_THAT(whyNotPredicted(assessment.kernels[0]), HasSubstr("launch has changed"));
}

TEST(PredictionScopes, SomeTakesEveryTemplateOfOneArchitectureAndAShareOfTheRest) {
  Unit unit = unitToPredict();
  for (const int target : {0, 1}) {
    for (int number = 1; number < 120; ++number)
      unit.facts.edit().kernels.push_back(kernelToPredict("k", number, target));
    unit.facts.edit().kernels.push_back(kernelToPredict("rare", 0, target));
  }
  const Assessment assessment = collectKernels(std::make_shared<const culens::Run>(culens::Run{.units = {unit}}));
  EXPECT_THAT(kernelsToPredict(assessment.kernels, PredictionScope::none), IsEmpty());
  EXPECT_EQ(kernelsToPredict(assessment.kernels, PredictionScope::all).size(), assessment.kernels.size());
  const auto some = kernelsToPredict(assessment.kernels, PredictionScope::some);
  EXPECT_THAT(some.size(), testing::AllOf(testing::Gt(2), testing::Lt(30)));
  EXPECT_EQ(some.front()->kernel->name, "k<0>()");
  EXPECT_EQ(some.back()->kernel->family, "rare");
  for (const KernelResult* result : some)
    EXPECT_EQ(result->kernel->arch, "sm_90");
}

TEST(AccessWords, RoundALowerBoundDownAndKeepALoopsLoads) {
  EXPECT_EQ(withCommas(-123'456), "-123,456");
  EXPECT_EQ(roundedCount(999'999), "999,999");
  EXPECT_EQ(roundedCount(3'499'999), "3.4 M");
  const LoopSummary loop{.mix = {{"FFMA", 512}, {"LDS.128", 32}, {"IADD3", 6}, {"LDG.128", 2}, {"BRA", 1}}};
  EXPECT_EQ(loopText(loop, 1), "512 FFMA, 32 LDS.128, 2 LDG.128, 7 other");
}

} // namespace
} // namespace culens

#include "analyzer/compare/code_diff.h"
#include "analyzer/report/json/baseline_file.h"
#include "analyzer/report/json/json_report.h"
#include "analyzer/support/sequence_diff.h"
#include "tests/analyzer/compare/made_runs.h"

#include <gmock/gmock.h>

#include <random>

namespace culens {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

class WrittenCode : public CodeSource {
public:
  explicit WrittenCode(std::map<std::string, std::string> code) : code_(std::move(code)) {}
  Code ptx(const KernelResult& result) override { return codeOf(code_.at(result.kernel->name)); }

private:
  std::map<std::string, std::string> code_;
};

Comparison comparedByCode(const std::map<std::string, std::string>& base,
                          const std::map<std::string, std::string>& head) {
  const auto run_of = [](const auto& code) {
    std::vector<Made> kernels;
    kernels.reserve(code.size());
    for (const auto& entry : code)
      kernels.push_back({entry.first});
    return assessed(makeRun(kernels));
  };
  WrittenCode before(base);
  WrittenCode after(head);
  return compare(run_of(base), run_of(head), {}, before, after);
}

TEST(Pairing, FollowsSignaturesNamespacesAndFiles) {
  const Comparison comparison =
      compared(makeRun({{"f(int)"}, {"old::g<1>(int)"}, {"old::g<2>(int)"}, {.name = "h()", .unit = "b.cu"}}),
               makeRun({{"f(long)"}, {"ns::g<2>(int)"}, {"ns::g<1>(int)"}, {.name = "h()", .unit = "src/b.cu"}}));
  EXPECT_THAT(changesOf(comparison),
              ElementsAre("renamed f(int) f(long)", "renamed h() h()", "renamed old::g<1>(int) ns::g<1>(int)",
                          "renamed old::g<2>(int) ns::g<2>(int)"));
  EXPECT_THAT(breachesOf(comparison), IsEmpty());
}

TEST(Pairing, ANewLambdaDoesNotTakeOverAnOldOne) {
  const Comparison comparison = comparedByCode(
      {{"k<'lambda'()>()", "ld %r1; mul %r1, 2; st"}, {"k<'lambda0'()>()", "ld %r1; mul %r1, 3; st"}},
      {{"k<'lambda'()>()", "ld %r1; mul %r1, 5; st"},
       {"k<'lambda0'()>()", "ld %r4; mul %r4, 2; st"},
       {"k<'lambda1'()>()", "ld %r1; mul %r1, 3; st"}});
  EXPECT_THAT(changesOf(comparison),
              ElementsAre("added k<'lambda'()>()", "renamed k<'lambda'()>() k<'lambda0'()>()",
                          "renamed k<'lambda0'()>() k<'lambda1'()>()"));
}

TEST(Pairing, GoesByCodeWhereNamesMislead) {
  const Comparison comparison =
      comparedByCode({{"sum_rows()", "ld; add; add; st"}, {"copy()", "ld.v4; st.v4"}},
                     {{"copy_sum()", "ld; add; add; st"}, {"move_rows()", "ld.v4; st.v4"}});
  EXPECT_THAT(changesOf(comparison), ElementsAre("renamed copy() move_rows()", "renamed sum_rows() copy_sum()"));
}

TEST(Pairing, LeavesUnrelatedKernelsApart) {
  EXPECT_THAT(changesOf(comparedByCode({{"scan(int*)", "shfl; add; shfl; add"}}, {{"fill(float)", "mov; st"}})),
              ElementsAre("added fill(float)", "removed scan(int*)"));
}

TEST(Pairing, ARenameHidesNoRegression) {
  const Comparison comparison =
      compared(makeRun({{"blur(float*)", 32, 0, 1000}}), makeRun({{"smooth(float*)", 79, 0, 2500}}));
  EXPECT_THAT(changesOf(comparison), ElementsAre("renamed blur(float*) smooth(float*)?"));
  EXPECT_THAT(breachesOf(comparison), ElementsAre("occupancy-dropped"));
}

TEST(Pairing, SpillsThatPassOnlyByAGuessAreAWarning) {
  const culens::Run base = makeRun({{"blur(float*)", 32, 200, 1000}});
  EXPECT_THAT(breachesOf(compared(base, makeRun({{"smooth(float*)", 32, 100, 1500}}))),
              ElementsAre("warning spills-grew"));
  EXPECT_THAT(breachesOf(compared(base, makeRun({{"smooth(float*)", 32, 200, 1000}}))), IsEmpty());
}

TEST(Pairing, AKernelOfAFailedUnitIsNeitherRemovedNorMoved) {
  culens::Run head = makeRun({{.name = "f()", .unit = "b.cu"}});
  head.units.push_back({.name = {"a.cu"}, .facts = UnitFacts{.outcome = {Status::failed}}});
  const Comparison comparison = compared(makeRun({{"f()"}}), head);
  EXPECT_THAT(changesOf(comparison), ElementsAre("added f()", "unmeasured f()"));
  EXPECT_THAT(breachesOf(comparison), ElementsAre("compile-failed"));
}

TEST(Pairing, SplitsAHugeRenamedTemplateByItsArguments) {
  std::vector<Made> base;
  std::vector<Made> head;
  for (int index = 0; index < 600; ++index) {
    base.push_back({"old<" + std::to_string(index) + ">()", 32, 0, 1000 + index});
    head.push_back({"new<" + std::to_string(index) + ">()", 32, 0, 1000 + index});
  }
  std::ranges::reverse(head);
  const Comparison comparison = compared(makeRun(base), makeRun(head));
  ASSERT_EQ(comparison.changes.size(), base.size());
  for (const KernelChange& change : comparison.changes)
    EXPECT_EQ(argumentsOf(*change.base->kernel), argumentsOf(*change.head->kernel));
}

TEST(Pairing, AnyRunEqualsItsShuffledSelfItsReportAndItsBaseline) {
  std::mt19937 random(7); // NOLINT(bugprone-random-generator-seed)
  std::vector<Made> kernels;
  for (int index = 0; index < 60; ++index)
    for (const char* arch : {"sm_80", "sm_86"})
      kernels.push_back({"k" + std::to_string(index % 5) + "<'lambda" + std::to_string(index) + "'()>()",
                         16 + random() % 200, random() % 3 * 8, 128 * (1 + index % 4),
                         "u" + std::to_string(index % 3) + ".cu", arch});
  const auto base = assessed(makeRun(kernels));
  std::ranges::shuffle(kernels, random);
  const auto head = assessed(makeRun(kernels));
  EXPECT_EQ(baselineJson(*base), baselineJson(*head));
  for (const Assessment& read :
       {*base, readReportJson(reportJson(*base), "r.json"), readReportJson(baselineJson(*base), "b.json")}) {
    CodeSource none;
    const Comparison comparison = compare(std::make_shared<const Assessment>(read), head, {}, none, none);
    EXPECT_THAT(changesOf(comparison), IsEmpty());
    EXPECT_EQ(comparison.unchanged, 120);
    EXPECT_TRUE(comparison.new_findings.empty() && comparison.resolved_findings.empty());
  }
}

TEST(CodeClasses, AreToldApart) {
  const Code base = codeOf("MOV R1, c[0x0][0x28]; LDG.E R2, [R4.64]; FMUL R3, R2.reuse, 2; @P0 BRA `(.L_x_1)");
  const auto class_of = [&](std::string_view head) { return classifyCode(base, codeOf(head)); };
  EXPECT_EQ(class_of("MOV R1, c[0x0][0x28]; LDG.E R2, [R4.64]; FMUL R3, R2.reuse, 2; @P0 BRA `(.L_x_9)"),
            CodeClass::identical);
  EXPECT_EQ(class_of("MOV R1, c[0x0][0x30]; LDG.E R12, [R6.64+-0x10]; FMUL R3, R12, 2; @P1 BRA `(.L_x_1)"),
            CodeClass::renumbered);
  EXPECT_EQ(class_of("LDG.E R2, [R4.64]; MOV R1, c[0x0][0x28]; FMUL R3, R2, 2; @P0 BRA `(.L_x_1)"),
            CodeClass::reordered);
  EXPECT_EQ(class_of("MOV R1, c[0x0][0x28]; LDG.E R2, [R4.64]; FMUL R3, R2, 3; @P0 BRA `(.L_x_1)"),
            CodeClass::changed);
  EXPECT_EQ(class_of("MOV R1, c[0x0][0x28]; LDG.E R2, [R4.64]; FMUL R3, R2, 2; @!P0 BRA `(.L_x_1)"),
            CodeClass::changed);
}

TEST(CodeClasses, PtxLosesWhatDiffersBetweenCheckouts) {
  EXPECT_EQ(normalizeInstruction("ld.param.u64 %rd1, [_ZN35_GLOBAL__N__1f_a_cu_9e1kEPf_param_0]", false),
            "ld.param.u64 %rd1, [param_0]");
  EXPECT_EQ(normalizeInstruction("@%p1 bra $L__BB3_2", true), "@%p bra label");
  EXPECT_EQ(normalizeInstruction("ld.global.v2.f32 {%f1, %f22}, [%rd4+128]", true),
            "ld.global.v2.f32 {%f, %f}, [%rd]");
  EXPECT_EQ(normalizeInstruction("mov.u32 %r1, %tid.x", true), "mov.u32 %r, %tid.x");
}

std::size_t longestCommon(const std::vector<std::string_view>& left, const std::vector<std::string_view>& right) {
  std::vector<std::vector<std::size_t>> best(left.size() + 1, std::vector<std::size_t>(right.size() + 1));
  for (std::size_t a = 1; a <= left.size(); ++a)
    for (std::size_t b = 1; b <= right.size(); ++b)
      best[a][b] = left[a - 1] == right[b - 1] ? best[a - 1][b - 1] + 1 : std::max(best[a - 1][b], best[a][b - 1]);
  return best.back().back();
}

TEST(SequenceDiff, IsRightAtAnyEffortAndShortestWithEnough) {
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed)
  const auto sequence = [&] {
    std::vector<std::string_view> words(random() % 25);
    std::ranges::generate(words, [&] { return std::string_view("abcd").substr(random() % 4, 1); });
    return words;
  };
  for (int round = 0; round < 600; ++round) {
    const std::vector<std::string_view> base = sequence();
    const std::vector<std::string_view> head = sequence();
    const int effort = round % 2 == 0 ? 64 : 1 + round % 5;
    std::size_t in_base = 0;
    std::size_t in_head = 0;
    std::size_t same = 0;
    for (const Edit edit : diffSequences(base, head, effort)) {
      if (edit == Edit::same) {
        ASSERT_EQ(base.at(in_base), head.at(in_head));
        ++same;
      }
      in_base += edit != Edit::added ? 1 : 0;
      in_head += edit != Edit::removed ? 1 : 0;
    }
    ASSERT_EQ(std::pair(in_base, in_head), std::pair(base.size(), head.size()));
    if (effort == 64)
      ASSERT_EQ(same, longestCommon(base, head));
  }
}

} // namespace
} // namespace culens

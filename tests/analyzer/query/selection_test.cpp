#include "analyzer/query/kernel_pattern.h"
#include "analyzer/query/kernel_search.h"
#include "analyzer/support/error.h"
#include "analyzer/support/text.h"
#include "tests/analyzer/query/sample_run.h"

#include <gmock/gmock.h>

#include <random>

namespace culens {
namespace {

Kernel gemm(std::string id, const std::string& arguments, std::string arch) {
  return {.id = std::move(id),
          .name = "blas::gemm<" + arguments + ">(float*)",
          .mangled = "_ZN4blas4gemm" + arguments,
          .family = "blas::gemm",
          .file = "gemm.cuh",
          .line = 3,
          .arch = std::move(arch)};
}

ShortName shortName(const std::string& text) {
  const auto names = [text] { return std::vector{text}; };
  return {std::make_shared<const ShortName::Relatives>(
              ShortName::Relatives{text.substr(0, text.find('<')), std::async(std::launch::deferred, names)}),
          0};
}

Assessment mixedRun() {
  const Kernel generic{.id = "dddddddd",
                       .name = "lib::launch<Scale>(Scale)",
                       .family = "lib::launch",
                       .file = "/usr/include/lib.h",
                       .line = 900,
                       .use_file = "part2.cu",
                       .use_line = 7,
                       .arch = "sm_90"};
  const Kernel plain{.id = "cccccccc",
                     .name = "gemm_tail(float*)",
                     .family = "gemm_tail",
                     .file = "part10.cu",
                     .line = 1,
                     .arch = "sm_80"};
  Assessment run =
      assessmentOf({unitOf("blas.cu", {gemm("aaaaaaaa", "float, 8", "sm_80"), gemm("bbbbbbbb", "half, 8", "sm_80"),
                                       gemm("aaaaaaaa", "float, 8", "sm_90")}),
                    unitOf("all.cu", {plain, generic})});
  run.kernels.back().short_name = shortName("Scale<Rows=64>");
  return run;
}

/// The first letter of each id.
std::string lettersOf(const std::vector<KernelResult>& results) {
  std::string letters;
  for (const KernelResult& result : results)
    letters += result.kernel->id.front();
  return letters;
}

TEST(KernelNames, AWholeNameBeatsAPartOfOne) {
  const Assessment run = mixedRun();
  const auto named = [&](std::string_view query) { return lettersOf(findKernels(run.kernels, query)); };
  EXPECT_EQ(named("gemm"), "aba");
  EXPECT_EQ(named("blas::gemm<float,8>"), "aa");
  EXPECT_EQ(named("gemm<*, 8>(float*)"), "aba");
  EXPECT_EQ(named("gemm*"), "abac");
  EXPECT_EQ(named("GEMM"), "abac");
  EXPECT_EQ(named("_ZN4blas4gemmhalf, 8"), "b");
  EXPECT_EQ(named("cccccc"), "c");
  EXPECT_EQ(named("ccc"), "");
}

TEST(KernelNames, ParametersEndAtTheirOwnParenthesis) {
  EXPECT_EQ(withoutParameters("run<(Mode)1>(void (*)(int))"), "run<(Mode)1>");
  EXPECT_EQ(withoutParameters("run<(Mode)1>"), "run<(Mode)1>");
}

TEST(KernelNames, ASearchFindsTheShortNameAndTheUsersFile) {
  const Assessment run = mixedRun();
  for (const char* text : {"Rows=64", "scale<rows", "part2.cu", "lib.h", "dddddddd"}) {
    const KernelSearch search(text, {&run});
    std::vector<KernelResult> found = run.kernels;
    std::erase_if(found, [&](const KernelResult& result) { return !search.matches(result); });
    EXPECT_EQ(lettersOf(found), "d") << text;
  }
  EXPECT_THROW(KernelSearch("Columns=64", {&run}), Error);
}

TEST(Filtering, KeepsTheFindingsOfWhatItKeeps) {
  Assessment run = mixedRun();
  run.findings = {{.rule = "on-both", .archs = {"sm_80", "sm_90"}, .kernels = {"aaaaaaaa", "bbbbbbbb"}},
                  {.rule = "on-sm_80", .archs = {"sm_80"}, .kernels = {"aaaaaaaa"}},
                  {.rule = "of-another", .archs = {"sm_90"}, .kernels = {"dddddddd"}}};
  applyFilter(run, {});
  EXPECT_FALSE(run.filtered);
  applyFilter(run, {.file = "*.cuh", .archs = {"sm_90"}});
  EXPECT_TRUE(run.filtered);
  EXPECT_EQ(lettersOf(run.kernels), "a");
  EXPECT_THAT(run.findings, testing::ElementsAre(testing::Field(&Finding::rule, "on-both")));
}

TEST(Sorting, GoesByTheNameAndThePlaceThatAreListed) {
  Assessment run = mixedRun();
  sortKernels(run.kernels, "file");
  EXPECT_EQ(lettersOf(run.kernels), "abadc");
  run.kernels[3].short_name = shortName("c");
  sortKernels(run.kernels, "name");
  EXPECT_EQ(lettersOf(run.kernels), "aabdc");
}

TEST(Sorting, PutsAFailingLaunchBeforeSpillsAndTheUnmeasuredLast) {
  Assessment run =
      assessmentOf({unitOf("a.cu", {{.id = "unmeasured"},
                                    {.id = "many registers", .registers = 200},
                                    {.id = "spills", .registers = 32, .spill_stores = 4, .spill_loads = 4},
                                    {.id = "fails", .registers = 16}})});
  run.kernels.back().occupancy = Occupancy{};
  sortKernels(run.kernels, "worst");
  EXPECT_EQ(lettersOf(run.kernels), "fsmu");
  sortKernels(run.kernels, "regs");
  EXPECT_EQ(lettersOf(run.kernels), "msfu");
}

TEST(Folding, LosesNoResultAndKeepsItsKeysInAnyOrder) {
  Assessment run = mixedRun();
  std::map<std::string, std::string> keys;
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): a failure has to repeat.
  for (int round = 0; round < 50; ++round) {
    std::ranges::shuffle(run.kernels, random);
    const std::vector<KernelFamily> families = foldFamilies(run.kernels);
    ASSERT_EQ(families.size(), 3);
    EXPECT_EQ(families.front().results.front(), &run.kernels.front());
    for (const KernelFamily& family : families) {
      const std::string& name = family.results.front()->kernel->family;
      EXPECT_EQ(keys.try_emplace(name, family.key).first->second, family.key);
      EXPECT_EQ(family.results.size(), name == "blas::gemm" ? 3 : 1);
      EXPECT_EQ(family.kernels, name == "blas::gemm" ? 2 : 1);
      EXPECT_EQ(foldArchitectures(family.results).size(), family.kernels);
      EXPECT_TRUE(std::ranges::is_sorted(family.results));
    }
  }
}

} // namespace
} // namespace culens

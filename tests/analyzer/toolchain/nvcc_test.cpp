#include "analyzer/support/error.h"
#include "analyzer/support/text.h"
#include "analyzer/toolchain/driver.h"
#include "analyzer/toolchain/include_path.h"

#include <gmock/gmock.h>

namespace culens {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsSupersetOf;
using testing::Not;

class RecordedPlan : public testing::TestWithParam<const char*> {
protected:
  static std::string text(const char* name) {
    return readFile(fs::path(CULENS_TESTS_DIR) / "recordings" / GetParam() / name);
  }
};
INSTANTIATE_TEST_SUITE_P(Toolkits, RecordedPlan, testing::Values("12.6", "13.0"));

std::vector<std::string> archsOf(const Plan& plan) {
  std::vector<std::string> archs;
  archs.reserve(plan.targets.size());
  for (const PlannedTarget& target : plan.targets)
    archs.push_back(target.arch);
  return archs;
}

TEST_P(RecordedPlan, LinksStepsByTheirFiles) {
  const Plan plan = parsePlan(text("plan.txt"), "/job", false);
  ASSERT_THAT(archsOf(plan), ElementsAre("sm_80", "sm_90"));
  for (const PlannedTarget& target : plan.targets) {
    EXPECT_THAT(plan.step(target.ptxas.value()).after, ElementsAre(target.ptx_step));
    EXPECT_THAT(plan.firstStep(Phase::fatbinary)->after, Contains(target.ptxas));
    EXPECT_TRUE(plan.step(target.ptx_step).arguments.front().starts_with("/cuda/"));
  }
  EXPECT_EQ(plan.steps.back().phase, Phase::host_compile);
}

TEST_P(RecordedPlan, LeavesOutTheHostSteps) {
  const Plan plan = parsePlan(text("plan.txt"), "/job", true);
  EXPECT_EQ(plan.steps.size(), 7);
  EXPECT_EQ(plan.firstStep(Phase::cudafe), nullptr);
  EXPECT_THAT(plan.firstStep(Phase::cicc)->arguments, Contains("--gen_module_id_file"));
}

TEST_P(RecordedPlan, KnowsTargetsWithoutMachineCode) {
  EXPECT_THAT(archsOf(parsePlan(text("plan_ptx_only.txt"), "/job", false)), ElementsAre("compute_80"));
  EXPECT_THAT(archsOf(parsePlan(text("plan_90a.txt"), "/job", false)), Contains("sm_90a"));
}

TEST_P(RecordedPlan, IsNotThrownByANewFlagButByANewStep) {
  const std::string with_flag = replaceAll(text("plan.txt"), "ptxas ", "ptxas --new-flag value ");
  EXPECT_EQ(parsePlan(with_flag, "/job", false).not_understood, std::nullopt);
  EXPECT_EQ(parsePlan(text("plan.txt") + "#$ tileiras /job/a\n", "/job", false).not_understood,
            "it has an unknown step, tileiras");
}

TEST(Invocation, WritesNothingIntoTheUsersTree) {
  const CompileCommand command{"/p/a.cu",
                               "/p",
                               "nvcc",
                               {"-Werror", "all-warnings", "-MD", "-MF", "a.d", "-Xcompiler=-MMD,-fPIC", "-t4",
                                "--keep", "-c", "a.cu", "-o", "a.o"}};
  EXPECT_THAT(makeInvocation(command, {.line_info = false}).flags(),
              ElementsAre("-Werror", "all-warnings", "-Xcompiler -fPIC", "-Xptxas -v", "-c"));
}

TEST(IncludePath, SortsThePreprocessorsWords) {
  const PlannedStep step{.arguments =
                             splitStep("gcc -std=c++17 -D__CUDA_ARCH__=800 -D__CUDA_ARCH_LIST__=800 -E -Iinc "
                                       "-U X --sysroot /s -include a.h -isystem /b k.cu -o k.ii")};
  const IncludePath path = readIncludePath(step, "k.cu", "/p");
  EXPECT_THAT(path.given_folders, ElementsAre("/p/inc", "/b"));
  EXPECT_THAT(path.forced_headers, ElementsAre("a.h"));
  EXPECT_EQ(join(path.question, " "), "-std=c++17 -E --sysroot /s -v -dM /dev/null");
  EXPECT_EQ(join(path.host_view, " "),
            "-std=c++17 -D __CUDA_ARCH_LIST__=800 -I inc -U X --sysroot=/s -include a.h -isystem /b");
}

TEST(NvccOptions, ReadsNestedFilesAndRefusesALoop) {
  const TemporaryFolder folder;
  writeFile(folder.path() / "outer", "\xEF\xBB\xBF-DA\r\n-optf inner,inner\r\n");
  writeFile(folder.path() / "inner", "-I\"a b\"");
  const NvccOptions parsed = parseNvccOptions({"--options-file=outer"}, folder.path());
  ASSERT_EQ(parsed.options.size(), 3);
  EXPECT_THAT(parsed.options[0].words, ElementsAre("-DA"));
  EXPECT_THAT(parsed.options[2].words, ElementsAre("-Ia b"));
  writeFile(folder.path() / "inner", "-optf outer");
  EXPECT_THROW(std::ignore = parseNvccOptions({"-optf", "outer"}, folder.path()), Error);
}

TEST(NvccOptions, NamesOptionsThatAreJoinedToTheirValues) {
  const NvccOptions parsed = parseNvccOptions({"-DTILE=16", "-Iinclude", "-UNDEBUG"}, "/");
  std::vector<std::string> read;
  read.reserve(parsed.options.size());
  for (const NvccOption& option : parsed.options)
    read.push_back(option.name + " " + option.value);
  EXPECT_THAT(read, ElementsAre("--define-macro TILE=16", "--include-path include", "--undefine-macro NDEBUG"));
}

TEST(NvccOptions, TellsRelocatableCode) {
  EXPECT_TRUE(isRelocatable({"-rdc", "true"}));
  EXPECT_TRUE(isRelocatable({"-dc"}));
  EXPECT_FALSE(isRelocatable({"--relocatable-device-code=true", "-rdc=false"}));
}

TEST(Translation, KeepsWhatDecidesDeviceCode) {
  const CompileCommand command{"/p/a.cu",
                               "/p",
                               "nvcc",
                               {"-DL=1,M", "-isystem=sys", "-std", "c++17", "--extended-lambda",
                                "-maxrregcount=40", "--generate-code=arch=compute_80,code=[compute_80,sm_86]"}};
  const std::vector<std::string> clang = clangDriver().translate(command);
  EXPECT_THAT(clang,
              IsSupersetOf({"-DL=1", "-DM", "sys", "-std=c++17", "--maxrregcount=40", "--offload-arch=sm_86"}));
  EXPECT_THAT(clang, Not(Contains("--offload-arch=sm_80")));
  EXPECT_THAT(nvrtcDriver().translate(command),
              ElementsAre("-DL=1", "-DM", "-Isys", "-std=c++17", "--maxrregcount=40", "-arch=sm_86"));
}

} // namespace
} // namespace culens

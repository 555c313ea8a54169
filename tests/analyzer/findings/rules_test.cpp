#include "analyzer/findings/compatibility.h"
#include "analyzer/findings/occupancy_advice.h"
#include "analyzer/support/files.h"
#include "tests/analyzer/compare/made_runs.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

namespace culens {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::Pair;

/// One kernel, `f` at a.cu:1, to which a test adds what its rule looks at.
class Rules : public testing::Test {
protected:
  UnitFacts& facts() { return run_.units.front().facts.edit(); }
  Kernel& kernel() { return facts().kernels.front(); }

  Launch& launch(Figure block, Figure shared = 0) {
    return facts().launches.emplace_back(Launch{.kernel_name = "f()",
                                                .file = "a.cu",
                                                .line = 9,
                                                .block_x = block,
                                                .block_y = 1,
                                                .block_z = 1,
                                                .dynamic_shared = shared,
                                                .grid_x = 4,
                                                .grid_y = 1,
                                                .grid_z = 1,
                                                .cluster_x = 1,
                                                .cluster_y = 1,
                                                .cluster_z = 1});
  }

  void see(EvidenceKind kind, int loop_depth = 0, const std::string& file = "a.cu") {
    facts().evidence.push_back({kind, kernel().id, 0, file, 5, 2, loop_depth, "the detail"});
  }

  std::vector<Finding> findings(std::string_view rule) {
    std::vector<Finding> found = assessed(run_, settings_)->findings;
    std::erase_if(found, [&](const Finding& finding) { return finding.rule != rule; });
    return found;
  }

  /// Each as "error a.cu:9 MESSAGE".
  std::vector<std::string> said(std::string_view rule) {
    std::vector<std::string> texts;
    for (const Finding& finding : findings(rule))
      texts.push_back(fmt::format("{} {}:{} {}", nameOf(finding.severity), finding.file, finding.line.value_or(0),
                                  finding.message));
    return texts;
  }

  /// The number that follows `words` in the remedy of the rule's one finding.
  std::int64_t advised(std::string_view rule, std::string_view words) {
    const std::string remedy = findings(rule).at(0).remedy;
    std::string_view rest = std::string_view(remedy).substr(remedy.find(words) + words.size());
    return consumeInteger(rest).value();
  }

  static constexpr std::string_view fails = "launch-will-fail";
  culens::Run run_ = makeRun({{.name = "f()", .arch = "sm_90"}});
  Settings settings_;
};

TEST_F(Rules, AreAllInTheManualAndTheSchema) {
  const fs::path root = fs::path(CULENS_TESTS_DIR).parent_path();
  const std::string schema = readFile(root / "schema/settings.schema.json");
  for (const char* name : namesOf(Rule{})) {
    const std::string_view page = split(infoOf(enumNamed<Rule>(name).value()).manual, '#').front();
    EXPECT_TRUE(contains(readFile(root / "docs" / page), fmt::format("# {}\n", name))) << name;
    EXPECT_TRUE(contains(schema, fmt::format("\"{}\"", name))) << name;
  }
}

TEST_F(Rules, ABlockOverTheBoundsPassesAtTheAdvisedSize) {
  kernel().max_threads = 128;
  Launch& written = launch(256);
  EXPECT_THAT(said(fails), ElementsAre(AllOf(HasSubstr("error a.cu:9"), HasSubstr("__launch_bounds__(128)"))));
  written.block_x = advised(fails, "at most");
  EXPECT_THAT(said(fails), IsEmpty());
}

TEST_F(Rules, ABlockWithTooManyRegistersPassesAtTheAdvisedSize) {
  kernel().registers = 168;
  Launch& written = launch(512);
  written.block_x = advised(fails, "at most");
  EXPECT_EQ(written.block_x, 384);
  EXPECT_THAT(said(fails), IsEmpty());
}

TEST_F(Rules, SharedMemoryPassesWithTheAdvisedOptIn) {
  launch(128, 60'000);
  facts().opt_ins.push_back({"f()", 50'000});
  EXPECT_THAT(said(fails), ElementsAre(HasSubstr("opts in to only 50000")));
  facts().opt_ins.front().bytes = advised(fails, "SharedMemorySize,");
  EXPECT_THAT(said(fails), IsEmpty());
}

TEST_F(Rules, AGridPassesWhenRoundedUpToItsCluster) {
  Launch& written = launch(128);
  written.cluster_x = 3;
  written.grid_x = advised(fails, "up to");
  EXPECT_EQ(written.grid_x, 6);
  EXPECT_THAT(said(fails), IsEmpty());
  kernel().arch = "sm_80";
  EXPECT_THAT(said(fails), ElementsAre(HasSubstr("this architecture has no clusters")));
}

TEST_F(Rules, ACooperativeLaunchIsHeldToEachListedGpu) {
  Launch& written = launch(1024);
  written.cooperative = true;
  written.grid_x = 265;
  EXPECT_THAT(said(fails), IsEmpty());
  settings_.gpus = {"H100"};
  EXPECT_THAT(said("unsupported-gpu"), ElementsAre(HasSubstr("132 SMs hold at most 2 each")));
  written.grid_x = advised("unsupported-gpu", "at most");
  EXPECT_THAT(said("unsupported-gpu"), IsEmpty());
}

TEST_F(Rules, AValueThatMayBeForAnotherGpuIsNoError) {
  kernel().max_threads = 128;
  Launch& large = launch(256);
  large.conditional = large.uncertain = true;
  EXPECT_THAT(said(fails), ElementsAre(AllOf(HasSubstr("warning"), HasSubstr("if it is reached"))));
  launch(128);
  EXPECT_THAT(said(fails), IsEmpty());
}

TEST_F(Rules, TheBoundsPickAmongTheBlocksThatTheHostChoosesFrom) {
  kernel().max_threads = 128;
  for (const int block : {32, 128, 256})
    launch(block).uncertain = true;
  EXPECT_EQ(assessed(run_)->kernels.front().occupancy.value().block, 128);
  facts().launches.front().uncertain = false;
  EXPECT_EQ(assessed(run_)->kernels.front().occupancy.value().block, 32);
}

TEST_F(Rules, AConfiguredLaunchIsChecked) {
  settings_.launches.push_back({.kernel = "f", .grid = Extent{1, 70'000, 1}, .line = 3});
  EXPECT_THAT(said(fails),
              ElementsAre(AllOf(HasSubstr("culens.toml gives at line 3"), HasSubstr("70000 blocks in y"))));
}

TEST_F(Rules, SpillsCountThoseOfCallees) {
  EXPECT_THAT(said("register-spill"), IsEmpty());
  kernel().spill_stores = kernel().spill_loads = 4;
  facts().functions.push_back({.name = "g(int)", .kernel = kernel().id, .spill_stores = 440, .spill_loads = 444});
  EXPECT_THAT(said("register-spill"),
              ElementsAre(HasSubstr(
                  "444 bytes of stores and 448 of loads at 32 registers; 884 of the 892 bytes are in g,")));
}

TEST_F(Rules, AFindingInALibraryStandsAtTheUsersLine) {
  kernel().file = "third_party/lib/entry.h";
  kernel().use_file = "a.cu";
  kernel().use_line = 40;
  kernel().spill_stores = 8;
  see(EvidenceKind::spill, 1, "third_party/lib/gemm/loop.h");
  const Finding finding = findings("register-spill").at(0);
  EXPECT_THAT(std::pair(finding.file, finding.line), Pair("a.cu", 40));
  EXPECT_EQ(finding.related.at(0).file, "third_party/lib/gemm/loop.h");
  facts().evidence.front().file = "functor.cuh";
  EXPECT_EQ(findings("register-spill").at(0).file, "functor.cuh");
}

TEST_F(Rules, LocalMemoryNeedsAStack) {
  see(EvidenceKind::local_array);
  EXPECT_THAT(said("local-memory"), IsEmpty());
  kernel().stack_bytes = 256;
  EXPECT_THAT(said("local-memory"),
              ElementsAre(AllOf(HasSubstr("warning a.cu:5"), HasSubstr("256 bytes of stack"))));
}

TEST_F(Rules, LocalMemoryInALibrarysOwnCodeIsANote) {
  kernel().stack_bytes = 96;
  kernel().file = "third_party/lib/fill.h";
  kernel().use_file = "a.cu";
  kernel().use_line = 40;
  see(EvidenceKind::local_array, 1, "third_party/lib/random.h");
  EXPECT_THAT(said("local-memory"), ElementsAre(HasSubstr("info a.cu:40")));
  facts().evidence.front().file = "functor.cuh";
  EXPECT_THAT(said("local-memory"), ElementsAre(HasSubstr("warning functor.cuh:5")));
}

TEST_F(Rules, WhatIsSeenInTheCodeIsReportedAtItsLineButNotInADebugBuild) {
  for (const auto& [kind, rule] : {std::pair(EvidenceKind::recursion, "recursion"),
                                   {EvidenceKind::double_math, "double-precision"},
                                   {EvidenceKind::bounds_ignored, "launch-bounds-ignored"},
                                   {EvidenceKind::wgmma_serialized, "wgmma-serialized"},
                                   {EvidenceKind::setmaxnreg_ignored, "setmaxnreg-ignored"}}) {
    facts().targets.front().device_debug = false;
    EXPECT_THAT(said(rule), IsEmpty());
    EXPECT_THAT(said("debug-build"), IsEmpty());
    see(kind);
    EXPECT_THAT(said(rule), ElementsAre(HasSubstr("warning a.cu:5"))) << rule;
    facts().targets.front().device_debug = true;
    EXPECT_THAT(said(rule), IsEmpty());
    EXPECT_THAT(said("debug-build"), ElementsAre(HasSubstr("compiled with -G")));
  }
}

TEST_F(Rules, AStubIsAWarningOnlyBesideRealCode) {
  see(EvidenceKind::trap_only);
  EXPECT_THAT(said("stub-kernel"), ElementsAre("info a.cu:1 f is only a trap"));
  run_ = makeRun({{.name = "f()", .arch = "sm_80"}, {.name = "f()", .arch = "sm_90"}});
  see(EvidenceKind::trap_only);
  EXPECT_THAT(said("stub-kernel"),
              ElementsAre(AllOf(HasSubstr("warning"), HasSubstr("real code for another target"))));
}

TEST_F(Rules, APartialWarpGoesAtTheAdvisedSize) {
  Launch& written = launch(100);
  EXPECT_THAT(said("partial-warp"), ElementsAre(HasSubstr("leaves 28 lanes")));
  written.block_x = advised("partial-warp", "such as");
  EXPECT_THAT(said("partial-warp"), IsEmpty());
}

TEST_F(Rules, LowOccupancyGoesAtTheAdvisedBlock) {
  Launch& written = launch(64, 40'000);
  EXPECT_THAT(said("low-occupancy"),
              ElementsAre(HasSubstr("16% occupancy at 64 threads a block, limited by shared memory")));
  written.block_x = advised("low-occupancy", "a block of");
  EXPECT_THAT(said("low-occupancy"), IsEmpty());
}

TEST_F(Rules, UnknownSharedMemoryGivesAnUpperBoundAndNoAdvice) {
  kernel().registers = 255;
  kernel().uses_dynamic_shared = true;
  launch(128, std::nullopt);
  const Occupancy occupancy = assessed(run_)->kernels.front().occupancy.value();
  EXPECT_TRUE(occupancy.upper_bound && occupancy.cliffs.empty() && !occupancy.best_block);
  EXPECT_THAT(said("low-occupancy"), IsEmpty());
  settings_.launches.push_back({.kernel = "f", .dynamic_shared = 1024});
  EXPECT_THAT(said("low-occupancy"), Not(IsEmpty()));
}

TEST_F(Rules, AKernelThatIsBuiltForOneBlockGetsNoAdvice) {
  kernel().registers = 168;
  Launch& written = launch(384);
  EXPECT_THAT(said("low-occupancy"), Not(IsEmpty()));
  written.dynamic_shared = 200'000;
  facts().opt_ins.push_back({"f()", 200'000});
  EXPECT_THAT(said("low-occupancy"), IsEmpty());
  written.dynamic_shared = 0;
  kernel().role_registers = {40, 232};
  EXPECT_THAT(said("low-occupancy"), IsEmpty());
}

TEST_F(Rules, RolesShareTheRegistersOfTheirBlock) {
  kernel().registers = 168;
  launch(384);
  const auto with_most = [&](std::vector<int> counts) {
    kernel().role_registers = std::move(counts);
    return roleBudgetOf(assessed(run_)->kernels.front()).value().with_most;
  };
  EXPECT_EQ(with_most({40, 232}), 2);
  EXPECT_EQ(with_most({40, 240}), 1);
  EXPECT_EQ(with_most({160, 232}), 0);
}

TEST_F(Rules, AnUnknownBlockGetsEachUsualSizeThatCanLaunch) {
  kernel().registers = 128;
  EXPECT_THAT(occupancyAtUsualBlocks(assessed(run_)->kernels.front()),
              ElementsAre(Pair(64, 0.25), Pair(128, 0.25), Pair(256, 0.25), Pair(512, 0.25)));
}

TEST_F(Rules, TheAdvisedTargetsAreOnesThatCompile) {
  run_ = makeRun({{.name = "f()", .arch = "sm_100a"}});
  facts().targets.front().virtual_arch = "compute_100a";
  facts().outcome.toolkit_version = "13.0.88";
  settings_.gpus = {"V100", "B300"};
  const Compatibility matrix = assessCompatibility(*assessed(run_), settings_, false);
  EXPECT_THAT(matrix.advice.value().add, ElementsAre("sm_103a"));
  EXPECT_THAT(matrix.kernels.at(0).cells.at(0).reason.value(),
              HasSubstr("CUDA 13.0 no longer compiles for sm_70"));
  facts().outcome.toolkit_version = "12.8.61";
  EXPECT_THAT(assessCompatibility(*assessed(run_), settings_, false).advice.value().add, ElementsAre("sm_70"));
}

TEST_F(Rules, IntermediateCodeIsUnknownUntilItIsLinked) {
  run_ = makeRun({{.name = "f()", .registers = {}, .arch = "compute_80"}});
  facts().targets.front().virtual_arch = "compute_80";
  settings_.gpus = {"T4", "A100"};
  const std::vector<SupportCell> cells =
      assessCompatibility(*assessed(run_), settings_, false).kernels.at(0).cells;
  EXPECT_THAT(std::pair(cells.at(0).support, cells.at(0).reason), Pair(Support::no_image, "there is only lto_80"));
  EXPECT_EQ(cells.at(1).support, Support::unknown);
}

} // namespace
} // namespace culens

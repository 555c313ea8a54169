#include "analyzer/query/run_choice.h"
#include "analyzer/support/error.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <random>

namespace culens {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

/// A history of three commits, `one` to `three`, whose runs are written down in the order in which they were made.
class RunChoosing : public testing::Test, public Revisions {
protected:
  OptionalText commitNamed(const std::string& revision) override {
    return std::ranges::count(commits, revision) > 0 ? OptionalText(revision) : std::nullopt;
  }
  std::vector<std::string> ancestorsOf(const std::string& commit) override {
    return {std::make_reverse_iterator(std::ranges::find(commits, commit)), commits.rend()};
  }
  bool buildMayDiffer(const std::string& commit, const RunInfo& run) override {
    return build_files_changed && commit != run.commit;
  }

  /// A plain, clean and whole analysis, which the test then changes.
  RunSummary& add(const OptionalText& commit, bool dirty = false) {
    const auto id = std::ssize(runs) + 1;
    return *runs.insert(runs.begin(), {{.id = id,
                                        .commit = commit,
                                        .dirty = commit ? std::optional(dirty) : std::nullopt,
                                        .complete = true,
                                        .configuration = "plain"},
                                       {.units = 2, .kernels = 2, .contents = std::to_string(id)}});
  }
  void addExperiment(const OptionalText& commit) {
    RunInfo& run = add(commit).info;
    run.configuration = "capped";
    run.added_flags = "-maxrregcount=24";
  }
  void addOneFile(const OptionalText& commit) {
    RunSummary& run = add(commit);
    run.info.part = "a.cu";
    run.counts.units = 1;
  }

  RunChoice named(const std::string& name) { return chooseRun(runs, name, &runs.front().info, *this); }
  std::int64_t base() { return chooseBase(runs, runs.front().info, *this).value_or(RunChoice()).id; }
  Figure reusable(const std::string& commit) {
    return reusableRun(runs, commit, {.commit = "three", .dirty = true, .configuration = "plain"}, *this);
  }

  std::vector<std::string> commits{"one", "two", "three"};
  bool build_files_changed = false;
  std::vector<RunSummary> runs;
};

TEST_F(RunChoosing, AChangeOfFlagsIsNotItsOwnBaseline) {
  add("one");
  addExperiment("one");
  EXPECT_EQ(named("one").id, 1);
  addExperiment("one");
  EXPECT_EQ(named("one").id, 1);
  EXPECT_FALSE(named("one").made_otherwise);
  EXPECT_EQ(base(), 1);
  EXPECT_EQ(chooseRun(runs, "one", nullptr, *this).id, 1);
}

TEST_F(RunChoosing, NorIsAChangeOfFlagsInTheBuildFolder) {
  add("one");
  add("one").info.configuration = "reconfigured";
  add("one").info.configuration = "reconfigured";
  EXPECT_EQ(named("one").id, 1);
  EXPECT_EQ(base(), 1);
}

TEST_F(RunChoosing, AnInspectionStandsForNoCommit) {
  add("one").info.kind = RunKind::inspection;
  add("two");
  EXPECT_THAT([&] { named("one"); }, ThrowsMessage<Error>(HasSubstr("only inspected")));
  EXPECT_EQ(base(), 0);
  add("one");
  add("two");
  EXPECT_EQ(named("one").id, 3);
  add("two").info.kind = RunKind::inspection;
  EXPECT_EQ(named("one").id, 1);
  EXPECT_EQ(base(), 1);
}

TEST_F(RunChoosing, AnExperimentIsNotReusedAndIsFlaggedAsABase) {
  addExperiment("one");
  add("two");
  EXPECT_EQ(reusable("one"), std::nullopt);
  EXPECT_TRUE(named("one").made_otherwise);
  EXPECT_THAT(named("one").reason, HasSubstr("-maxrregcount=24"));
}

TEST_F(RunChoosing, OtherCommandsCountOnlyIfTheProjectChangedThem) {
  add("one").info.configuration = "older";
  add("three");
  EXPECT_EQ(reusable("one"), std::nullopt);
  EXPECT_TRUE(named("one").made_otherwise);
  build_files_changed = true;
  EXPECT_EQ(reusable("one"), 1);
  // A past commit with today's commands would hide what the change of flags did.
  add("one").info.borrowed_commands = true;
  add("three");
  EXPECT_EQ(named("one").id, 1);
}

TEST_F(RunChoosing, ARunForOtherTargetsGivesWay) {
  add("one");
  RunInfo& other = add("one").info;
  other.configuration = other.chosen_archs = "sm_90";
  add("two");
  EXPECT_EQ(named("one").id, 1);
  EXPECT_EQ(base(), 1);
}

TEST_F(RunChoosing, UncommittedChangesAreNotTheirCommit) {
  add("one", true);
  add("two");
  EXPECT_THAT([&] { named("one"); }, ThrowsMessage<Error>(HasSubstr("uncommitted changes")));
  EXPECT_THAT([&] { named("three"); }, ThrowsMessage<Error>(HasSubstr("no run is of")));
  EXPECT_THAT([&] { named("four"); }, ThrowsMessage<Error>(HasSubstr("no run has the id")));
}

TEST_F(RunChoosing, ALabelPrefersAnotherRunToTheHead) {
  add("one").info.label = "ci";
  add("two").info.label = "ci";
  EXPECT_EQ(named("ci").id, 1);
  EXPECT_EQ(chooseRun(runs, "ci", nullptr, *this).id, 2);
}

TEST_F(RunChoosing, TheBaseIsNoBrokenRun) {
  for (const OptionalText& commit : {OptionalText("one"), OptionalText()}) {
    runs.clear();
    add(commit);
    add(commit, true).counts.failed_units = 1;
    add(commit, true);
    EXPECT_EQ(base(), 1);
  }
}

TEST_F(RunChoosing, TheBaseIsNoDiscardedExperiment) {
  add("one");
  add("one", true);
  add("one");
  add("one", true);
  EXPECT_THAT(base(), testing::AnyOf(1, 3));
}

TEST_F(RunChoosing, TheBaseOfACommitIsItsParentAndNotItsUncommittedTwin) {
  for (const bool parent_is_clean : {true, false}) {
    runs.clear();
    add("one", !parent_is_clean);
    add("one", true).counts.contents = "spills";
    add("two").counts.contents = "spills";
    EXPECT_EQ(base(), 1);
  }
}

TEST_F(RunChoosing, TheBaseMayHaveBeenRecordedLater) {
  add("three");
  const RunInfo head = runs.front().info;
  add("one");
  const RunChoice choice = chooseRun(runs, default_base_name, &head, *this);
  EXPECT_EQ(choice.id, 2);
  EXPECT_THAT(choice.reason, HasSubstr("nearest earlier commit"));
}

TEST_F(RunChoosing, ALookAtOneFileIsNoBaseAndInNoTrend) {
  for (const OptionalText& commit : {OptionalText("one"), OptionalText()}) {
    runs.clear();
    add(commit);
    addOneFile(commit);
    add(commit, true);
    EXPECT_EQ(base(), 1);
    EXPECT_THAT(runsForTrend(runs, runs.front().info), testing::ElementsAre(3, 1));
  }
}

TEST_F(RunChoosing, AProjectThatIsOnlyAnalyzedInPartHasBasesAndATrend) {
  addOneFile("one");
  addOneFile("two");
  EXPECT_EQ(base(), 1);
  EXPECT_THAT(runsForTrend(runs, runs.front().info), testing::ElementsAre(2, 1));
}

TEST_F(RunChoosing, ARunWhoseFlagsAreNotRecordedMayBeAnExperiment) {
  add("one").info.configuration.reset();
  add("one").info.configuration.reset();
  add("two");
  EXPECT_EQ(named("one").id, 1);
  EXPECT_TRUE(named("one").made_otherwise);
  EXPECT_EQ(reusable("one"), std::nullopt);
}

TEST_F(RunChoosing, ARunThatDidNotReadTheSourceIsNotReused) {
  add("one").info.figures_only = true;
  EXPECT_EQ(reusable("one"), std::nullopt);
  add("one");
  EXPECT_EQ(reusable("one"), 2);
}

TEST_F(RunChoosing, AMissingRunIsRefusedWithTheCommandThatMakesIt) {
  add("two").info.arguments = "'my kernels' --arch sm_80 -- -DN=4";
  for (const char* name : {"one", default_base_name})
    EXPECT_THAT([&] { named(name); },
                ThrowsMessage<Error>(HasSubstr("`culens history one -n 1 'my kernels' --arch sm_80 -- -DN=4`")));
}

TEST_F(RunChoosing, NoAmountOfOtherRunsDisplacesThePlainOne) {
  std::mt19937 random(14); // NOLINT(bugprone-random-generator-seed): a failure has to repeat.
  for (int round = 0; round < 300; ++round) {
    runs.clear();
    build_files_changed = random() % 2 == 0;
    std::int64_t plain = 0;
    const auto plain_at = random() % 6;
    for (unsigned place = 0; place < 6; ++place) {
      if (place == plain_at)
        plain = add("two").info.id;
      switch (random() % 7) {
      case 0: addExperiment("two"); break;
      case 1: addOneFile("two"); break;
      case 2: add("two", true); break;
      case 3: add("two").info.kind = RunKind::inspection; break;
      case 4: add("two").info.complete = false; break;
      case 5: add("two").counts.failed_units = 1; break;
      default: add("one"); break;
      }
    }
    add("three");
    ASSERT_EQ(named("two").id, plain) << round;
    ASSERT_EQ(base(), plain) << round;
    ASSERT_EQ(reusable("two"), plain) << round;
    ASSERT_EQ(chooseRun(runs, "two", nullptr, *this).id, plain) << round;
  }
}

} // namespace
} // namespace culens

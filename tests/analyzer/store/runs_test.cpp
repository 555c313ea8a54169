#include "analyzer/store/merge.h"
#include "analyzer/store/past_runs.h"
#include "analyzer/store/prune.h"
#include "analyzer/support/error.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <deque>

namespace culens {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

/// A unit with one kernel, whose cubin is `code`. Without code, it did not compile.
UnitRecord recordOf(std::int64_t slot, const std::string& file, const std::string& code) {
  const Blob cubin = packBlob(code);
  UnitFacts facts{.outcome = {.status = code.empty() ? Status::failed : Status::ok}};
  if (!code.empty()) {
    facts.targets.push_back({.arch = "sm_80", .cubin = cubin.digest});
    facts.kernels.push_back({.id = file, .arch = "sm_80", .registers = std::ssize(code)});
  }
  return {.slot = slot, .unit = Unit{.name = {file}, .facts = std::move(facts)}, .blobs = {cubin}};
}

std::vector<std::int64_t> idsIn(Store& store) {
  std::vector<std::int64_t> ids;
  for (const RunSummary& run : store.listRuns())
    ids.push_back(run.info.id);
  return ids;
}

class StoredRuns : public testing::Test {
protected:
  Store& another() {
    return stores.emplace_back(folder.path() / std::to_string(stores.size()), Database::Access::write);
  }

  /// A run of `a.cu` alone.
  std::int64_t add(const std::string& code, const std::string& day, const OptionalText& label = {}) {
    const OpenRun run = store.beginRun({.label = label, .started_at = day + "T00:00:00Z"}, "", {{"a.cu"}});
    store.recordUnit(recordOf(run.slots.at(0), "a.cu", code));
    store.finishRun(run.id, 1);
    return run.id;
  }

  /// One of two shards of a run of `a.cu` and `b.cu`.
  Store& shard(std::size_t index, const std::string& code, bool dirty = false, const char* batch = "batch") {
    Store& own = another();
    const std::vector<UnitName> units{{"a.cu"}, {"b.cu"}};
    const OpenRun run =
        own.beginRun({.dirty = dirty, .shard = std::to_string(index + 1) + "/2"}, "", units, batch);
    own.recordUnit(recordOf(run.slots.at(index), units.at(index).file, code));
    own.finishRun(run.id, 1);
    return own;
  }

  TemporaryFolder folder;
  std::deque<Store> stores;
  Store& store = another();
};

TEST_F(StoredRuns, AreListedByTimeAndNotByWhenTheyWereWritten) {
  add("new", "2020-03-01");
  add("old", "2020-01-01");
  add("", "2020-02-01");
  EXPECT_THAT(idsIn(store), ElementsAre(1, 3, 2));
  const RunCounts failed = store.listRuns().at(1).counts;
  EXPECT_EQ(std::tuple(failed.units, failed.failed_units, failed.kernels), std::tuple(1, 1, 0));
}

TEST_F(StoredRuns, HaveTheSameContentsOnlyWithTheSameFacts) {
  for (const char* code : {"one", "other", "one"})
    add(code, "2020-01-01");
  const std::vector<RunSummary> runs = store.listRuns();
  EXPECT_EQ(runs.at(0).counts.contents, runs.at(2).counts.contents);
  EXPECT_NE(runs.at(0).counts.contents, runs.at(1).counts.contents);
}

TEST_F(StoredRuns, AreIncompleteWithAUnitMissingOrAfterAStop) {
  const OpenRun run = store.beginRun({}, "", {{"a.cu"}, {"b.cu"}});
  store.recordUnit(recordOf(run.slots.at(0), "a.cu", "code"));
  store.finishRun(run.id, 1);
  EXPECT_FALSE(store.loadRunInfo(run.id).complete);
  EXPECT_THAT(store.loadRun(run.id).unfinished, ElementsAre(UnitName{"b.cu"}));
  store.recordUnit(recordOf(run.slots.at(1), "b.cu", ""));
  store.finishRun(run.id, 1, true);
  EXPECT_FALSE(store.loadRunInfo(run.id).complete);
  store.finishRun(run.id, 1);
  EXPECT_TRUE(store.loadRunInfo(run.id).complete);
}

TEST_F(StoredRuns, APastCommitNeverComesAfterTheWorkThatFollowsIt) {
  const std::int64_t head = add("head", "2020-06-01");
  for (const char* committed : {"2020-01-01T00:00:00Z", "2020-06-01T00:00:00Z", "2090-01-01T00:00:00Z"}) {
    placeRun(store, add("base", "2020-07-01"), committed, "main", store.loadRunInfo(head).started_at);
    EXPECT_EQ(idsIn(store).front(), head) << committed;
  }
  EXPECT_EQ(store.loadRunInfo(2).started_at, "2020-01-01T00:00:00Z");
}

TEST_F(StoredRuns, PruningKeepsLabelsTheNewestRunAndTheirCode) {
  add("shared", "2020-01-01");
  add("released", "2020-01-02", "v1");
  add("alone", "2020-01-03");
  add("shared", "2020-01-04");
  EXPECT_THAT(pruneStore(store, {}).dropped_runs, IsEmpty());
  EXPECT_THAT(pruneStore(store, {.max_bytes = 1, .dry_run = true}).dropped_runs, ElementsAre(1, 3));
  EXPECT_EQ(store.loadBlob(digestOf("alone")), "alone");

  EXPECT_THAT(pruneStore(store, {.max_age_days = 1}).dropped_runs, ElementsAre(1, 3));
  EXPECT_THAT(idsIn(store), ElementsAre(4, 2));
  for (const char* code : {"shared", "released"})
    EXPECT_EQ(store.loadBlob(digestOf(code)), code);
  EXPECT_THROW(std::ignore = store.loadBlob(digestOf("alone")), Error);
}

TEST_F(StoredRuns, AShardWithoutUnitsMakesNoRunOfItsOwn) {
  const auto part = [&](const char* name, const std::string& code) {
    Store& own = another();
    const OpenRun run = own.beginRun({.shard = name}, "", {{"a.cu"}}, "batch");
    if (!code.empty())
      own.recordUnit(recordOf(run.slots.at(0), "a.cu", code));
    own.finishRun(run.id, 1);
    return &own;
  };
  // A second analysis of the batch must not vanish into the first.
  for (Store* shard : {part("1/2", "old"), part("2/2", ""), part("2/2", ""), part("1/2", "newer")})
    mergeRuns(store, *shard);
  EXPECT_THAT(idsIn(store), ElementsAre(2, 1));
  EXPECT_TRUE(store.loadRunInfo(1).complete && store.loadRunInfo(2).complete);
  EXPECT_EQ(store.loadRun(2).units.at(0).facts->kernels.at(0).registers, 5);
}

TEST_F(StoredRuns, ShardsMergeIntoOneRunInAnyOrderAndHoweverOften) {
  std::vector<Store*> parts{&shard(0, "first"), &shard(1, "second", true)};
  for (int order = 0; order < 2; ++order, std::ranges::reverse(parts)) {
    Store& merged = another();
    mergeRuns(merged, *parts.front());
    EXPECT_EQ(merged.loadRunInfo(1).shard, parts.front()->loadRunInfo(1).shard);
    for (Store* part : {parts.back(), parts.front(), parts.back()})
      EXPECT_THAT(mergeRuns(merged, *part), ElementsAre(1));
    const culens::Run run = merged.loadRun(1);
    EXPECT_TRUE(run.info.complete && !run.info.shard && run.info.kind == RunKind::merge);
    EXPECT_EQ(run.info.dirty, true);
    EXPECT_EQ(merged.loadBlob(*run.units.at(1).facts->targets.at(0).cubin), "second");
  }
}

TEST_F(StoredRuns, AShardThatIsTriedAgainMendsItsFailure) {
  for (Store* part : {&shard(0, ""), &shard(0, "mended"), &shard(0, ""), &shard(1, "second")})
    mergeRuns(store, *part);
  ASSERT_THAT(idsIn(store), ElementsAre(1));
  EXPECT_EQ(store.listRuns().at(0).counts.failed_units, 0);
}

TEST_F(StoredRuns, ShardsOfTwoAnalysesStayApart) {
  mergeRuns(store, shard(0, "first"));
  mergeRuns(store, shard(1, "second", false, "another batch"));
  ASSERT_THAT(idsIn(store), ElementsAre(2, 1));
  EXPECT_FALSE(store.loadRunInfo(1).complete || store.loadRunInfo(2).complete);
}

} // namespace
} // namespace culens

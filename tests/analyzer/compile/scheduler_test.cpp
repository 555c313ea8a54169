#include "analyzer/analysis/link_groups.h"
#include "analyzer/compile/scheduler.h"

#include <gmock/gmock.h>

#include <atomic>
#include <thread>

namespace culens {
namespace {

using testing::ElementsAre;

TEST(Scheduler, StartsTheMostUrgentReadyTask) {
  Scheduler scheduler({.jobs = 1});
  std::string order;
  const auto slow = scheduler.add({[&] { order += 'a'; }, {1, 0}});
  scheduler.add({[&] { order += 'b'; }, {9, 0}}, {slow});
  scheduler.add({[&] { order += 'c'; }, {5, 0}});
  scheduler.run();
  EXPECT_EQ(order, "cab");
}

TEST(Scheduler, StaysWithinItsMemoryAndRunsWhatIsTooLargeAlone) {
  Scheduler scheduler({.jobs = 4, .memory_bytes = 100});
  std::atomic<int> in_use = 0;
  std::atomic<int> done = 0;
  for (const int bytes : {60, 60, 30, 500, 30, 60, 10})
    scheduler.add({.run =
                       [&, bytes] {
                         EXPECT_LE(in_use += bytes, std::max(100, bytes));
                         std::this_thread::sleep_for(std::chrono::milliseconds(5));
                         in_use -= bytes;
                         ++done;
                       },
                   .memory_bytes = bytes});
  scheduler.run();
  EXPECT_EQ(done, 7);
}

TEST(Scheduler, StopsAtAFailure) {
  Scheduler scheduler({.jobs = 2});
  bool told = false;
  scheduler.add({[] { ADD_FAILURE(); }}, {scheduler.add({[] { throw std::runtime_error("first"); }})});
  EXPECT_THROW(scheduler.run([&] { told = true; }), std::runtime_error);
  EXPECT_TRUE(told);
}

TEST(LinkGroups, TakeProvidersFromOtherTargetsUnlessInDoubt) {
  std::vector<LinkInput> inputs{{"main.cu", {"app"}, {.needed = {"f", "vprintf"}}},
                                {"f.cu", {"library"}, {.needed = {"g"}, .defined = {"f"}}},
                                {"g.cu", {"library"}, {.defined = {"g"}}}};
  EXPECT_THAT(planLinks(inputs).front().providers, ElementsAre(1, 2));
  inputs.push_back({"other.cu", {"other"}, {.defined = {"f"}}});
  EXPECT_THAT(planLinks(inputs).front().problem,
              testing::Optional(testing::HasSubstr("both f.cu and other.cu define f")));
}

TEST(LinkGroups, SplitFilesThatCannotBeOneProgram) {
  EXPECT_EQ(planLinks({{"a.cu", {"files"}, {.defined = {"k"}}}, {"b.cu", {"files"}, {.defined = {"k"}}}}).size(),
            2);
  EXPECT_EQ(planLinks({{"a.cu", {"files"}, {{}, {"k"}, {"k"}}}, {"b.cu", {"files"}, {{}, {"k"}, {"k"}}}}).size(),
            1);
}

} // namespace
} // namespace culens

#include "analyzer/support/memo.h"

#include <gtest/gtest.h>

#include <array>
#include <atomic>
#include <stdexcept>
#include <thread>

namespace culens {
namespace {

std::size_t lengthOf(const std::string& text) { return text.size(); }

TEST(Memo, DropsTheLeastRecentlyUsedPastItsCapacity) {
  Memo<std::string> memo(40, lengthOf);
  std::string made;
  for (const char key : std::string("abcdaeab"))
    memo.get({key}, [&] {
      made += key;
      return std::string(10, key);
    });
  EXPECT_EQ(made, "abcdeb");
}

TEST(Memo, DropsTheLeastRecentlyUsedPastItsNumberOfEntries) {
  Memo<std::string> memo(1000, lengthOf, 4);
  std::string made;
  for (const char key : std::string("abcdaeab"))
    memo.get({key}, [&] { return made += key; });
  EXPECT_EQ(made, "abcdeb");
}

TEST(Memo, KeepsAValueThatIsOverItsCapacity) {
  Memo<std::string> memo(1, lengthOf);
  const auto first = memo.get("key", [] { return "too long"; });
  EXPECT_EQ(memo.get("key", [] { return "made again"; }), first);
}

TEST(Memo, ForgetsAFailure) {
  Memo<std::string> memo(100, lengthOf);
  EXPECT_THROW(memo.get("key", []() -> std::string { throw std::runtime_error("failed"); }), std::runtime_error);
  EXPECT_EQ(*memo.get("key", [] { return "value"; }), "value");
}

TEST(Memo, ThreadsShareOneComputation) {
  constexpr int thread_count = 8;
  Memo<std::string> memo(100, lengthOf);
  std::atomic<int> started = 0;
  std::atomic<int> computations = 0;
  const auto make = [&] {
    while (started < thread_count)
      std::this_thread::yield();
    return std::to_string(++computations);
  };
  std::array<std::jthread, thread_count> threads;
  for (std::jthread& thread : threads)
    thread = std::jthread([&] {
      ++started;
      EXPECT_EQ(*memo.get("key", make), "1");
    });
}

} // namespace
} // namespace culens

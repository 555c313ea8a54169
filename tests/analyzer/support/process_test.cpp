#include "analyzer/support/process.h"
#include "analyzer/support/text.h"

#include <gmock/gmock.h>

namespace culens {
namespace {

using Ending = ProcessResult::Ending;

TEST(Process, TellsHowACommandEnded) {
  EXPECT_EQ(runProcess({{"sh", "-c", "exit 3"}}).code, 3);
  EXPECT_EQ(runProcess({{"sh", "-c", "kill -SEGV $$"}}).ending, Ending::signalled);
  EXPECT_EQ(runProcess({{"no-such-program"}}).ending, Ending::not_started);
  EXPECT_EQ(runProcess({{"sleep", "60"}}, {.timeout = std::chrono::milliseconds(30)}).ending, Ending::timed_out);
  EXPECT_EQ(runProcess({{"yes"}}, {.output_bytes = 1000}).ending, Ending::flooded);
}

TEST(Process, LeavesNoChildBehind) {
  const std::string child(trim(runProcess({{"sh", "-c", "sleep 60 & echo $!"}}).output));
  ASSERT_TRUE(parseInteger(child));
  EXPECT_FALSE(std::filesystem::exists("/proc/" + child));
}

TEST(Process, ExpandsNothing) { EXPECT_EQ(runProcess({{"echo", "$HOME `id` *"}}).output, "$HOME `id` *\n"); }

TEST(Text, CannotSteerATerminal) { EXPECT_FALSE(contains(printable("a\x1b[2Jb"), "\x1b")); }

} // namespace
} // namespace culens

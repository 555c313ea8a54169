#include "analyzer/model/arch.h"

#include <gtest/gtest.h>

namespace culens {
namespace {

std::string nameFor(std::string_view text) {
  const auto arch = parseArch(text);
  return arch ? arch->name() : "none";
}

TEST(Arch, ForgivesHowPeopleWriteIt) {
  for (const char* text : {"sm_90", "SM_90", "sm90", "90", "9.0", "90-real", " sm_90 "})
    EXPECT_EQ(nameFor(text), "sm_90") << text;
  EXPECT_EQ(nameFor("9.0a"), "sm_90a");
  EXPECT_EQ(nameFor("SM_100F"), "sm_100f");
  EXPECT_EQ(nameFor("12.0"), "sm_120");
  EXPECT_EQ(nameFor("90-virtual"), "compute_90");
  EXPECT_EQ(nameFor("compute_90a"), "compute_90a");
}

TEST(Arch, RefusesWhatIsNone) {
  for (const char* text : {"", "sm_", "hopper", "sm_90x", "9.", "-90", "sm_99999999999999999999"})
    EXPECT_EQ(nameFor(text), "none") << text;
}

TEST(Arch, OrdersByNumber) {
  EXPECT_TRUE(archBefore("sm_90", "sm_100"));
  EXPECT_TRUE(archBefore("sm_90", "sm_90a"));
  EXPECT_FALSE(archBefore("sm_120", "sm_75"));
}

} // namespace
} // namespace culens

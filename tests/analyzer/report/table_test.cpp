#include "analyzer/report/text/page.h"

#include <gtest/gtest.h>

namespace culens {
namespace {

std::string tableOf(const std::string& first, const std::string& second) {
  Page page({.width = 60});
  page.table({{"Kernel", Column::Kind::name}, {"Regs"}, {"Limited by", Column::Kind::word, 1}},
             {{first, "32", "registers, shared"}, {second, "40", "registers"}});
  return page.text();
}

TEST(Table, GivesUpAColumnBeforeTwoNamesLookAlike) {
  const std::string same = "flash<kHeadDim=128, kBlockM=64, Is_causal=";
  EXPECT_EQ(tableOf(same + "true>", same + "false>"), "Kernel                                            Regs\n" +
                                                          same + "true>     32\n" + same + "false>    40\n");
  EXPECT_NE(tableOf("a" + same, "b" + same).find("Limited by"), std::string::npos);
}

} // namespace
} // namespace culens

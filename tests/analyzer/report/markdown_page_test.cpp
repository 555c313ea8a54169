#include "analyzer/report/text/page.h"

#include <gmock/gmock.h>

namespace culens {
namespace {

TEST(MarkdownPages, KeepUsersTextAsText) {
  Page page({.markdown = true});
  page.heading("k<a*b>");
  page.paragraph({"see `culens show` for [x](y) ", Tone::strong}, 4);
  page.table({{"Name", Column::Kind::name}, {"Regs"}}, {{"a|b `<i>`", "8"}});
  page.preformatted([](Page& plain) { plain.line({"  ```"}); });
  EXPECT_EQ(page.text(), "### k\\<a\\*b\\>\n\n"
                         "**see `culens show` for \\[x\\](y)**  \n\n"
                         "| Name | Regs |\n| :-- | --: |\n| a\\|b \\`\\<i\\>\\` | 8 |\n\n"
                         "````\n  ```\n````\n\n");
}

} // namespace
} // namespace culens

#include "analyzer/support/text.h"
#include "lsp/features/markup.h"
#include "lsp/features/source_edits.h"
#include "lsp/rpc/uri.h"

#include <gmock/gmock.h>

#include <random>

namespace culens::lsp {
namespace {

Text textOf(const std::string& content, Encoding encoding = Encoding::utf16) {
  return {std::make_shared<std::string>(content), encoding};
}

TEST(Text, CountsColumnsInTheClientsEncoding) {
  const std::string content = "a\r\n/* é😀 */ name\rlast";
  for (const auto& [encoding, column] : {std::pair(Encoding::utf16, 10), {Encoding::utf8, 13}}) {
    const Text text = textOf(content, encoding);
    const Range range = text.rangeOf(text.findWord(1, "name").value());
    EXPECT_EQ(range, (Range{{1, column}, {1, column + 4}}));
    EXPECT_EQ(*text.edited({range, "x"}).content(), "a\r\n/* é😀 */ x\rlast");
    EXPECT_EQ(text.line(2), "last");
  }
}

TEST(Text, KeepsAPositionPastAnEndOrInsideACharacterValid) {
  const Text text = textOf("😀\r\nb");
  EXPECT_EQ(text.offsetOf({0, 1}), 4);
  EXPECT_EQ(text.offsetOf({0, 99}), 4);
  EXPECT_EQ(text.offsetOf({99, 0}), 7);
}

TEST(Text, FindsWholeWordsOnly) {
  const Text text = textOf("gemm_tile gemmé gemm(");
  EXPECT_EQ(text.rangeOf(text.findWord(0, "gemm").value()).start.character, 16);
}

TEST(LineMap, FollowsInsertionsEditsAndDeletions) {
  const LineMap map("a\nb\nc\nd\ne\nf\n", "new\r\na\r\nb edited\r\nc\r\ne\r\nf\r\n");
  EXPECT_THAT((std::vector{map.forward(1), map.forward(2), map.forward(3), map.forward(4), map.forward(5)}),
              testing::ElementsAre(2, 3, 4, 5, 5));
  EXPECT_TRUE(map.survives(2));
  EXPECT_FALSE(map.survives(4));
  EXPECT_EQ(map.backward(1), std::nullopt);
  EXPECT_EQ(map.backward(5), 5);
}

TEST(LineMap, FindsEveryLineThatRandomEditsLeft) {
  std::mt19937 random(2); // NOLINT(bugprone-random-generator-seed)
  for (int round = 0; round < 300; ++round) {
    std::vector<std::string> before;
    std::vector<std::string> after;
    std::map<int, int> kept;
    for (int count = static_cast<int>(random() % 40); count > 0; --count) {
      const auto fate = random() % 4;
      if (fate != 0)
        before.push_back(std::to_string(count));
      if (fate != 1)
        after.push_back(std::to_string(count));
      if (fate > 1)
        kept[static_cast<int>(before.size())] = static_cast<int>(after.size());
    }
    const LineMap map(join(before, "\n"), join(after, "\n"));
    for (const auto& [from, to] : kept) {
      ASSERT_EQ(map.forward(from), to);
      ASSERT_EQ(map.backward(to), from);
    }
  }
}

TEST(LineMap, KeepsBothEndsOfATextThatWasRewritten) {
  std::string before = "head\n";
  std::string after = "head\nmore\n";
  for (int line = 0; line < 3000; ++line) {
    before += "old\n";
    after += "new\n";
  }
  const LineMap map(before + "tail", after + "tail");
  EXPECT_EQ(map.forward(1), 1);
  EXPECT_EQ(map.forward(3002), 3003);
}

TEST(SameSource, IgnoresOnlyHowAFileIsSaved) {
  EXPECT_TRUE(sameSource("\xef\xbb\xbf"
                         "a\r\nb",
                         "a\nb\n"));
  EXPECT_FALSE(sameSource("a\n\nb", "a\nb"));
}

TEST(Uris, RoundTripOddPaths) {
  const fs::path path = "/my code/é#100%?.cu";
  EXPECT_EQ(uriOfPath(path), "file:///my%20code/%C3%A9%23100%25%3F.cu");
  EXPECT_EQ(pathOfUri(uriOfPath(path)), path);
  for (const char* uri : {"file:/a%2b", "FILE://localhost/a+", "file:///a%2B"})
    EXPECT_EQ(pathOfUri(uri), fs::path("/a+")) << uri;
  for (const char* uri : {"untitled:1", "file://host/a", "file:///a%00b", "file:"})
    EXPECT_EQ(pathOfUri(uri), std::nullopt) << uri;
}

TEST(Markup, KeepsUsersTextAsText) {
  Markup page(true);
  page.table({{"Name", "Unused"}, {page.code("a|`b`\n[x](y)"), ""}});
  page.block("ptx", {"```", "x"});
  EXPECT_EQ(replaceAll(page.text(), "\u00a0", "_"), "| Name                |\n"
                                                    "|:--------------------|\n"
                                                    "| ``_a\\|`b`?[x](y)_`` |\n\n"
                                                    "````ptx\n```\nx\n````");
}

std::string withBounds(const std::string& source) {
  Text text = textOf(source);
  const std::string_view content = *text.content();
  const Position name = text.rangeOf(content.substr(content.rfind("kernel"), 0)).start;
  for (std::vector<TextEdit> edits = attributeEdits(text, name, "NEW").edits; !edits.empty(); edits.pop_back())
    text = text.edited(edits.back());
  return *text.content();
}

TEST(AttributeEdits, InsertsOrReplaces) {
  EXPECT_EQ(withBounds("__global__ void ns::kernel()"), "__global__ void NEW ns::kernel()");
  EXPECT_EQ(withBounds("__launch_bounds__(f(1), /* ); */ 2)\n__global__ void kernel()"),
            "NEW\n__global__ void kernel()");
  EXPECT_EQ(withBounds("#if A\n__launch_bounds__(1)\n#else\n__maxnreg__(2)\n#endif\n__global__ void kernel()"),
            "#if A\nNEW\n#else\nNEW\n#endif\n__global__ void kernel()");
}

TEST(AttributeEdits, LeavesOtherKernelsCommentsAndMacrosAlone) {
  const std::string before = "__global__ void __launch_bounds__(1) other() {}\n// __launch_bounds__(2)\n"
                             "#define B \\\n  __launch_bounds__(3)\n";
  EXPECT_EQ(withBounds(before + "__global__ void kernel()"), before + "__global__ void NEW kernel()");
  EXPECT_EQ(withBounds("DEFINE(kernel)"), "DEFINE(kernel)");
}

TEST(SilencingEdit, MatchesTheLineAndKeepsAMacroWhole) {
  const Text text = textOf("a\r\n\tb \\\r\n  c");
  EXPECT_EQ(*text.edited(silencingEdit(text, 1, "r")).content(), "a\r\n\t// culens: ignore r\r\n\tb \\\r\n  c");
  EXPECT_EQ(*text.edited(silencingEdit(text, 2, "r")).content(), "a\r\n\tb \\\r\n  /* culens: ignore r */ c");
}

} // namespace
} // namespace culens::lsp

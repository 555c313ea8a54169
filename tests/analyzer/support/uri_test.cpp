#include "analyzer/support/uri.h"

#include <gmock/gmock.h>

namespace culens {
namespace {

using testing::ElementsAre;
using testing::Pair;

TEST(Uri, TakesARequestApartAsBrowsersAndCurlWriteIt) {
  const Uri uri = parseUri("//units/a%2Fb+c [1]/?search=regs>60+%C3%A9é%2B&&flag&open=").value();
  EXPECT_THAT(uri.segments, ElementsAre("units", "a/b+c [1]"));
  EXPECT_THAT(uri.parameters, ElementsAre(Pair("search", "regs>60 éé+"), Pair("flag", ""), Pair("open", "")));
}

TEST(Uri, RefusesWhatIsNoEscape) {
  for (const char* text : {"/100%", "/?a=%4", "/?a=%zz", "/%00", "/?a=b%00"})
    EXPECT_FALSE(parseUri(text).has_value()) << text;
}

TEST(Uri, EveryByteSurvivesARoundTrip) {
  std::string path = "/";
  for (int byte = 1; byte < 256; ++byte)
    path += static_cast<char>(byte);
  EXPECT_EQ(parseUri("file://" + percentEncoded(path)).value().path, path);
}

} // namespace
} // namespace culens

#include "lsp/rpc/framing.h"
#include "lsp/rpc/message.h"

#include <gmock/gmock.h>

#include <random>

namespace culens::lsp {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

/// The bodies, and a problem as "! ...".
std::vector<std::string> framesOf(std::string_view bytes, std::size_t piece = SIZE_MAX) {
  FrameReader reader;
  std::vector<std::string> frames;
  for (; !bytes.empty(); bytes.remove_prefix(std::min(piece, bytes.size()))) {
    reader.feed(bytes.substr(0, piece));
    while (const auto frame = reader.next())
      frames.push_back(frame->problem ? "! " + *frame->problem : frame->body);
  }
  return frames;
}

TEST(Framing, TakesOtherFieldsAndAnyLetterCase) {
  EXPECT_THAT(framesOf("Content-Type: application/vscode-jsonrpc; charset=utf8\r\ncontent-length:  2\r\n\r\n{}" +
                       framed("")),
              ElementsAre("{}", ""));
}

TEST(Framing, GoesOnAfterABadFrame) {
  for (const std::string& bad : std::vector<std::string>{
           "Content-Length: many\r\n\r\n{}", "Content-Length: -2\r\n\r\n{}", "Length: 2\r\n\r\n{}",
           "Content-Length: 99999999999999999999999\r\n\r\n", std::string(3 * max_header_bytes, 'x'),
           "Content-Length: 2\r\nContent-Type: text/json; charset=latin1\r\n\r\n{}"})
    for (const std::size_t piece : {1, 7, 100'000})
      EXPECT_THAT(framesOf(bad + framed("good"), piece), ElementsAre(testing::StartsWith("! "), "good"))
          << bad.substr(0, 50);
}

TEST(Framing, RefusesALargeMessageBeforeItsBodyHasCome) {
  FrameReader reader;
  reader.feed("Content-Length: " + std::to_string(max_message_bytes + 1) + "\r\n\r\n");
  EXPECT_THAT(reader.next()->problem.value(), HasSubstr("over the limit of 64"));
  // What looks like a frame inside the body is skipped with it.
  std::string body = framed("hidden");
  body.resize(max_message_bytes + 1, ' ');
  reader.feed(body + framed("next"));
  EXPECT_EQ(reader.next()->body, "next");
}

TEST(Framing, DoesNotDependOnHowBytesArrive) {
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed)
  const std::vector<std::string> parts{framed("{}"), framed("a\r\n\r\nb"), "\r\n", "Content-Length: ", "3", "x",
                                       "\r\n\r\n"};
  for (int round = 0; round < 500; ++round) {
    std::string bytes;
    for (int count = 0; count < 12; ++count)
      bytes += parts[random() % parts.size()];
    EXPECT_EQ(framesOf(bytes, 1 + (random() % 9)), framesOf(bytes)) << bytes;
  }
}

TEST(Messages, TellsTheKindsApart) {
  EXPECT_EQ(decodeMessage(R"({"jsonrpc":"2.0","id":"a","method":"m"})").kind, Message::Kind::request);
  EXPECT_EQ(decodeMessage(R"({"jsonrpc":"2.0","method":"m","params":null})").kind, Message::Kind::notification);
  EXPECT_EQ(decodeMessage(R"({"jsonrpc":"2.0","id":1,"result":null})").kind, Message::Kind::response);
  EXPECT_TRUE(decodeMessage(R"({"jsonrpc":"2.0","id":1,"error":{"code":1}})").error.has_value());
}

TEST(Messages, NamesWhatIsWrong) {
  for (const char* body : {"", "{", "\xff", R"({"jsonrpc":"2.0","method":"\ud800"})"})
    EXPECT_EQ(decodeMessage(body).error.value().code, ErrorCode::parse_error) << body;
  for (const char* body : {"[]", "7", R"({"method":"m"})", R"({"jsonrpc":"2.0","method":7})",
                           R"({"jsonrpc":"2.0","id":[],"method":"m"})"})
    EXPECT_EQ(decodeMessage(body).error.value().code, ErrorCode::invalid_request) << body;
  EXPECT_EQ(decodeMessage(R"({"jsonrpc":"1.0","id":5,"method":"m"})").id, 5);
  EXPECT_THAT(decodeMessage(std::string(1'000'000, '[')).error.value().what(), HasSubstr("nests more than 64"));
}

} // namespace
} // namespace culens::lsp

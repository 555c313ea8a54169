#include "lsp/rpc/framing.h"
#include "tests/fuzz/fuzz.h"

#include <vector>

namespace {

std::vector<std::string> bodiesOf(std::string_view stream, std::size_t piece_bytes) {
  std::vector<std::string> bodies;
  culens::lsp::FrameReader reader;
  for (std::size_t at = 0; at < stream.size(); at += piece_bytes) {
    reader.feed(stream.substr(at, piece_bytes));
    while (const auto frame = reader.next())
      bodies.push_back(frame->problem.value_or(frame->body));
  }
  return bodies;
}

} // namespace

void culens::fuzz(std::string_view input) {
  const std::size_t piece_bytes = 1 + (input.size() % 61);
  require(bodiesOf(input, piece_bytes) == bodiesOf(input, input.size()), "the pieces of a stream do not matter");
  require(bodiesOf(lsp::framed(input), piece_bytes) == std::vector{std::string(input)}, "any body comes through");
}

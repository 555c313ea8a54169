#include "lsp/rpc/framing.h"

#include "analyzer/support/text.h"

#include <fmt/format.h>
#include <llvm/ADT/StringRef.h>

#include <utility>

namespace culens::lsp {
namespace {

constexpr std::string_view length_field = "content-length:";
constexpr std::string_view header_end = "\r\n\r\n";

} // namespace

void FrameReader::feed(std::string_view bytes) {
  buffer_.erase(0, std::exchange(position_, 0));
  buffer_.append(bytes);
}

bool FrameReader::findNextHeader() {
  const std::size_t found = llvm::StringRef(unread()).find_insensitive(length_field);
  lost_ = found == llvm::StringRef::npos;
  // The field's name may have arrived in part.
  position_ += lost_ ? unread().size() - std::min(unread().size(), length_field.size()) : found;
  return !lost_;
}

std::optional<std::string> FrameReader::readHeader(std::string_view header) {
  std::optional<std::int64_t> length;
  bool is_utf8 = true;
  const std::string fields = lowercase(header);
  for (std::string_view field : splitLines(fields)) {
    if (consumePrefix(field, length_field))
      length = parseInteger(trim(field));
    else if (field.starts_with("content-type:") && contains(field, "charset="))
      is_utf8 = contains(field, "utf-8") || contains(field, "utf8");
  }
  lost_ = !length || *length < 0;
  if (lost_)
    return "the header has no valid Content-Length";
  const auto bytes = static_cast<std::size_t>(*length);
  if (bytes <= max_message_bytes && is_utf8) {
    body_bytes_ = bytes;
    return std::nullopt;
  }
  bytes_to_skip_ = bytes;
  return is_utf8 ? fmt::format("a message of {} is over the limit of {}", formatBytes(*length),
                               formatBytes(max_message_bytes))
                 : "the only charset is utf-8";
}

std::optional<Frame> FrameReader::next() {
  const std::size_t skipped = std::min<std::uint64_t>(bytes_to_skip_, unread().size());
  position_ += skipped;
  bytes_to_skip_ -= skipped;
  if (lost_ && !findNextHeader())
    return std::nullopt;
  if (!body_bytes_) {
    const std::string_view window = unread().substr(0, max_header_bytes);
    const std::size_t end = window.find(header_end);
    if (end == std::string_view::npos && window.size() < max_header_bytes)
      return std::nullopt;
    if (end == std::string_view::npos) {
      position_ += window.size();
      lost_ = true;
      return Frame{.problem = fmt::format("a header is over the limit of {}", formatBytes(max_header_bytes))};
    }
    position_ += end + header_end.size();
    if (auto problem = readHeader(window.substr(0, end)))
      return Frame{.problem = std::move(problem)};
  }
  if (unread().size() < *body_bytes_)
    return std::nullopt;
  Frame frame{std::string(unread().substr(0, *body_bytes_))};
  position_ += *std::exchange(body_bytes_, std::nullopt);
  return frame;
}

std::string framed(std::string_view body) {
  return fmt::format("Content-Length: {}\r\n\r\n{}", body.size(), body);
}

} // namespace culens::lsp

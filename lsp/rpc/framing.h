#pragma once

// The protocol's base layer: a header, an empty line, and a body of the stated length. It touches no file.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace culens::lsp {

inline constexpr std::size_t max_header_bytes = 8 << 10;
inline constexpr std::size_t max_message_bytes = 64 << 20;

struct Frame {
  std::string body;
  std::optional<std::string> problem; ///< Why there is no body.
};

/// Takes bytes in pieces of any size. After a bad frame it goes on with the next good one, and it never holds more
/// than one message and one piece.
class FrameReader {
public:
  void feed(std::string_view bytes);
  /// Absent until more is fed.
  [[nodiscard]] std::optional<Frame> next();

private:
  [[nodiscard]] std::string_view unread() const { return std::string_view(buffer_).substr(position_); }
  [[nodiscard]] bool findNextHeader();
  [[nodiscard]] std::optional<std::string> readHeader(std::string_view header);

  std::string buffer_;
  std::size_t position_ = 0;
  std::optional<std::size_t> body_bytes_; ///< Once a header is read.
  std::uint64_t bytes_to_skip_ = 0;
  bool lost_ = false;
};

[[nodiscard]] std::string framed(std::string_view body);

} // namespace culens::lsp

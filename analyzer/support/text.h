#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace culens {

[[nodiscard]] inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

[[nodiscard]] std::string_view trim(std::string_view text);
[[nodiscard]] std::string lowercase(std::string_view text);
[[nodiscard]] std::vector<std::string_view> split(std::string_view text, char separator);
/// Lines without their LF or CRLF.
[[nodiscard]] std::vector<std::string_view> splitLines(std::string_view text);
[[nodiscard]] std::string join(const std::vector<std::string>& parts, std::string_view separator);
[[nodiscard]] std::string replaceAll(std::string_view text, std::string_view from, std::string_view to);
[[nodiscard]] std::string_view withoutByteOrderMark(std::string_view text);

/// Removes `prefix` from `text` if it is there.
inline bool consumePrefix(std::string_view& text, std::string_view prefix) {
  const bool found = text.starts_with(prefix);
  text.remove_prefix(found ? prefix.size() : 0);
  return found;
}
/// Removes leading blanks and a decimal number from `text`, and returns the number.
std::optional<std::int64_t> consumeInteger(std::string_view& text);
/// The value of `text` if all of it is a decimal number.
[[nodiscard]] std::optional<std::int64_t> parseInteger(std::string_view text);
/// What stands between the first `open` and the next `close`; empty if either is missing.
[[nodiscard]] std::string_view between(std::string_view text, std::string_view open, std::string_view close);
/// Removes a C string literal from the front of `text` and returns its value.
std::optional<std::string> consumeQuoted(std::string_view& text);

/// Valid UTF-8 with no control character, so that users' text cannot steer a terminal.
[[nodiscard]] std::string printable(std::string_view text);
[[nodiscard]] std::size_t displayWidth(std::string_view text);
/// The words as a POSIX shell would need them. For display: nothing here runs a shell.
[[nodiscard]] std::string quoteCommand(const std::vector<std::string>& words);
/// At least so many backquotes, and more than any run of them in the text: Markdown's quotes for code.
[[nodiscard]] std::string fenceAround(std::string_view text, std::size_t least);
/// `*` stands for any text. Every other character is itself, since kernel names are full of brackets.
[[nodiscard]] bool matchesWildcard(std::string_view pattern, std::string_view text);

/// "1 kernel", "3 kernels".
[[nodiscard]] std::string counted(std::int64_t count, std::string_view noun);
[[nodiscard]] std::string formatBytes(std::int64_t bytes);
[[nodiscard]] std::string formatDuration(double milliseconds);

} // namespace culens

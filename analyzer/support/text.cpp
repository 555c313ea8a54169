#include "analyzer/support/text.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/Unicode.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace culens {

std::string_view trim(std::string_view text) {
  // `StringRef::trim` builds a table of the blanks at each call, and every line of PTX passes through here.
  while (!text.empty() && llvm::isSpace(text.front()))
    text.remove_prefix(1);
  while (!text.empty() && llvm::isSpace(text.back()))
    text.remove_suffix(1);
  return text;
}

std::string lowercase(std::string_view text) { return llvm::StringRef(text).lower(); }

std::vector<std::string_view> split(std::string_view text, char separator) {
  llvm::SmallVector<llvm::StringRef> parts;
  llvm::StringRef(text).split(parts, separator);
  return {parts.begin(), parts.end()};
}

std::vector<std::string_view> splitLines(std::string_view text) {
  std::vector<std::string_view> lines = split(text, '\n');
  if (lines.back().empty())
    lines.pop_back();
  for (std::string_view& line : lines)
    if (line.ends_with('\r'))
      line.remove_suffix(1);
  return lines;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  return llvm::join(parts, separator);
}

std::string replaceAll(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (auto at = text.find(from); !from.empty() && at != std::string_view::npos; at = text.find(from)) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

std::string_view withoutByteOrderMark(std::string_view text) {
  consumePrefix(text, "\xEF\xBB\xBF");
  return text;
}

std::optional<std::int64_t> consumeInteger(std::string_view& text) {
  const llvm::StringRef digits = llvm::StringRef(text).ltrim(" \t");
  std::int64_t value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
  if (error != std::errc())
    return std::nullopt;
  text = std::string_view(end, digits.end());
  return value;
}

std::optional<std::int64_t> parseInteger(std::string_view text) {
  const auto value = consumeInteger(text);
  return text.empty() ? value : std::nullopt;
}

std::string_view between(std::string_view text, std::string_view open, std::string_view close) {
  const auto start = text.find(open);
  if (start == std::string_view::npos)
    return {};
  text.remove_prefix(start + open.size());
  const auto end = text.find(close);
  return end == std::string_view::npos ? std::string_view() : text.substr(0, end);
}

std::optional<std::string> consumeQuoted(std::string_view& text) {
  if (!text.starts_with('"'))
    return std::nullopt;
  const auto is_octal = [&](std::size_t at) { return at < text.size() && text[at] >= '0' && text[at] <= '7'; };
  std::string value;
  for (std::size_t at = 1; at < text.size(); ++at) {
    if (text[at] == '"') {
      text.remove_prefix(at + 1);
      return value;
    }
    if (text[at] != '\\' || at + 1 == text.size()) {
      value += text[at];
    } else if (is_octal(at + 1)) {
      int code = 0;
      for (int digits = 0; digits < 3 && is_octal(at + 1); ++digits)
        code = (code * 8) + (text[++at] - '0');
      value += static_cast<char>(code);
    } else {
      value += text[++at];
    }
  }
  return std::nullopt;
}

std::string printable(std::string_view text) {
  std::string result = llvm::json::isUTF8(text) ? std::string(text) : llvm::json::fixUTF8(text);
  for (std::size_t at = 0; at < result.size(); ++at) {
    const auto byte = static_cast<unsigned char>(result[at]);
    if (byte == '\t')
      result[at] = ' ';
    else if (byte < 0x20 || byte == 0x7f)
      result[at] = '?';
    else if (byte == 0xc2 && static_cast<unsigned char>(result[at + 1]) < 0xa0)
      result.replace(at, 2, "?");
  }
  return result;
}

std::size_t displayWidth(std::string_view text) {
  const int width = llvm::sys::unicode::columnWidthUTF8(text);
  return width < 0 ? text.size() : static_cast<std::size_t>(width);
}

std::string quoteCommand(const std::vector<std::string>& words) {
  std::vector<std::string> quoted;
  for (const std::string& word : words) {
    const bool plain = !word.empty() && std::ranges::all_of(word, [](char c) {
      return llvm::isAlnum(c) || contains("+-_=,./:@%", std::string_view(&c, 1));
    });
    quoted.push_back(plain ? word : "'" + replaceAll(word, "'", "'\\''") + "'");
  }
  return join(quoted, " ");
}

std::string fenceAround(std::string_view text, std::size_t least) {
  std::string fence(least, '`');
  while (contains(text, fence))
    fence += '`';
  return fence;
}

bool matchesWildcard(std::string_view pattern, std::string_view text) {
  const std::vector<std::string_view> parts = split(pattern, '*');
  if (parts.size() == 1)
    return pattern == text;
  if (!consumePrefix(text, parts.front()))
    return false;
  for (std::size_t index = 1; index + 1 < parts.size(); ++index) {
    const auto at = text.find(parts[index]);
    if (at == std::string_view::npos)
      return false;
    text.remove_prefix(at + parts[index].size());
  }
  return text.ends_with(parts.back());
}

std::string counted(std::int64_t count, std::string_view noun) {
  if (count == 1)
    return fmt::format("1 {}", noun);
  return fmt::format("{} {}{}", count, noun, noun.ends_with("ch") || noun.ends_with('s') ? "es" : "s");
}

std::string formatBytes(std::int64_t bytes) {
  if (bytes < 1024)
    return fmt::format("{} B", bytes);
  double value = static_cast<double>(bytes) / 1024;
  for (const char* unit : {"KiB", "MiB"}) {
    if (value < 1024)
      return fmt::format("{:.1f} {}", value, unit);
    value /= 1024;
  }
  return fmt::format("{:.1f} GiB", value);
}

std::string formatDuration(double milliseconds) {
  if (milliseconds < 999.5)
    return fmt::format("{:.0f} ms", milliseconds);
  if (milliseconds < 59'950)
    return fmt::format("{:.1f} s", milliseconds / 1000);
  const long seconds = std::lround(milliseconds / 1000);
  if (seconds < 3600)
    return fmt::format("{} min {:02} s", seconds / 60, seconds % 60);
  return fmt::format("{} h {:02} min", seconds / 3600, seconds / 60 % 60);
}

} // namespace culens

#include "analyzer/formats/kernel_attribute.h"

#include "analyzer/formats/preprocessed.h"
#include "analyzer/formats/ptx.h"
#include "analyzer/support/text.h"

#include <fmt/core.h>

namespace culens {
namespace {

constexpr std::string_view global_attribute = "__attribute__((global))";
constexpr auto npos = std::string_view::npos;

/// The offsets between which a source line lies. Macros from system headers break it into several lines of text.
std::pair<std::size_t, std::size_t>
extentOf(std::string_view text, const std::function<bool(const std::string&)>& is_the_file, std::int64_t wanted) {
  std::pair<std::size_t, std::size_t> extent{npos, npos};
  bool in_file = false;
  std::int64_t number = 0;
  for (const std::string_view line : splitLines(text)) {
    if (const auto marker = parseLineMarker(line)) {
      in_file = is_the_file(marker->file);
      number = marker->line;
    } else if (number++ == wanted && in_file && !trim(line).empty()) {
      const auto start = static_cast<std::size_t>(line.begin() - text.begin());
      extent = {std::min(extent.first, start), start + line.size()};
    }
  }
  return extent;
}

/// Leaves line breaks and line markers, so that every line keeps its number.
void blankAttribute(std::string& text, std::size_t start) {
  int depth = 0;
  for (std::size_t at = start; at < text.size(); ++at) {
    if (text[at] == '#' && text[at - 1] == '\n')
      at = std::min(text.find('\n', at), text.size() - 1);
    const char character = text[at];
    if (character != '\n')
      text[at] = ' ';
    depth += character == '(' ? 1 : 0;
    if (character == ')' && --depth == 0)
      return;
  }
}

} // namespace

OptionalText withKernelAttribute(std::string_view preprocessed,
                                 const std::function<bool(const std::string&)>& is_the_file, std::int64_t line,
                                 std::string_view attribute) {
  const auto [line_start, line_end] = extentOf(preprocessed, is_the_file, line);
  if (line_start == npos)
    return std::nullopt;
  const auto start = preprocessed.find_last_of(";}", line_start - 1) + 1;
  const auto last_kernel = preprocessed.substr(0, line_end).rfind(global_attribute);
  if (last_kernel == npos || last_kernel < start)
    return std::nullopt;
  const auto end = std::max(line_end, std::min(preprocessed.find('{', last_kernel), preprocessed.size()));

  std::string declaration(preprocessed.substr(start, end - start));
  for (const char* own : {"__attribute__((launch_bounds(", "__attribute__((maxnreg("})
    for (auto at = declaration.find(own); at != npos; at = declaration.find(own))
      blankAttribute(declaration, at);
  return fmt::format("{}{}{}", preprocessed.substr(0, start),
                     replaceAll(declaration, global_attribute,
                                fmt::format("{} __attribute__(({}))", global_attribute, attribute)),
                     preprocessed.substr(end));
}

std::string withRegisterCap(std::string_view ptx, std::string_view symbol, std::int64_t registers) {
  const PtxModule module = parsePtxModule(ptx);
  const PtxFunction* kernel = module.find(symbol);
  if (kernel == nullptr)
    return std::string(ptx);
  constexpr std::string_view directive = ".maxnreg";
  const auto start = static_cast<std::size_t>(kernel->text.data() - ptx.data());
  const auto brace = ptx.rfind('{', start + kernel->body_offset);
  std::string head(ptx.substr(0, brace));
  if (const auto own = head.find(directive, start); own != npos) {
    std::string_view rest = std::string_view(head).substr(own + directive.size());
    consumeInteger(rest);
    head.erase(own, head.size() - rest.size() - own);
  }
  return fmt::format("{} {} {} {}", head, directive, registers, ptx.substr(brace));
}

} // namespace culens

#include "analyzer/trials/shared_arrays.h"

#include "analyzer/support/expression.h"
#include "analyzer/support/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace culens {
namespace {

std::vector<TokenRange> subscriptsAfter(const SourceText& source, TokenIndex name) {
  std::vector<TokenRange> subscripts;
  for (TokenIndex at = name + 1; source[at] == "["_s; at = subscripts.back().end + 1)
    subscripts.push_back({at + 1, source.afterGroup(at) - 1});
  return subscripts;
}

std::optional<std::int64_t> bytesOfType(std::string_view word) {
  constexpr std::array<std::pair<std::string_view, std::int64_t>, 11> sizes{{{"float4", 16},
                                                                             {"int4", 16},
                                                                             {"half2", 4},
                                                                             {"float2", 8},
                                                                             {"double", 8},
                                                                             {"64", 8},
                                                                             {"half", 2},
                                                                             {"short", 2},
                                                                             {"16", 2},
                                                                             {"char", 1},
                                                                             {"8", 1}}};
  for (const auto& [part, bytes] : sizes)
    if (contains(word, part))
      return bytes;
  return std::nullopt;
}

std::vector<SharedArray> arraysDeclaredIn(const SourceText& source) {
  std::vector<SharedArray> arrays;
  for (const TokenIndex keyword : source.occurrences("__shared__")) {
    std::optional<std::int64_t> element_bytes;
    for (TokenIndex at = source.startOfStatement(keyword);
         source[at] != ";"_s && source[at] != ""_s && source[at] != "extern"_s;) {
      const std::vector<TokenRange> dimensions = subscriptsAfter(source, at);
      if (source.isName(at) && dimensions.size() >= 2 && !dimensions.back().empty())
        arrays.push_back({&source, at, dimensions, element_bytes.value_or(4)});
      else if (!element_bytes && dimensions.empty())
        element_bytes = bytesOfType(source.word(at));
      at = source[at] == "("_s || source[at] == "["_s || source[at] == "{"_s ? source.afterGroup(at) : at + 1;
    }
  }
  return arrays;
}

TokenIndex endOfScope(const SharedArray& array) {
  const std::optional<TokenIndex> brace = array.source->enclosingBrace(array.name);
  return brace ? array.source->afterGroup(*brace) : UINT32_MAX;
}

/// The first line that uses the array other than by reading or writing one element.
Figure lineThatTakesAddress(const SharedArray& array) {
  const SourceText& source = *array.source;
  const TokenIndex end = endOfScope(array);
  for (const TokenIndex at : source.occurrences(source.word(array.name)))
    if (at > array.name && at < end &&
        (source[at - 1] == "&"_s || subscriptsAfter(source, at).size() < array.dimensions.size()))
      return source.lineOf(at);
  return std::nullopt;
}

std::string longerBy(const SourceText& source, TokenRange length, std::int64_t elements) {
  const auto text = [&](TokenRange range) { return source.textOf(source.spanOf(range)); };
  if (const auto number = literalValue(text(length)))
    return std::to_string(*number + elements);
  for (TokenIndex at = length.begin; at < length.end; at = source[at] == "("_s ? source.afterGroup(at) : at + 1)
    if (source.word(at).find_first_of("<>?&|^=") != std::string_view::npos)
      return fmt::format("({}) + {}", text(length), elements);
  if (const auto added = literalValue(source.word(length.end - 1));
      added && length.end - length.begin > 2 && source.word(length.end - 2) == "+")
    return fmt::format("{} + {}", text({length.begin, length.end - 2}), *added + elements);
  return fmt::format("{} + {}", text(length), elements);
}

} // namespace

Padding SharedArray::paddedBy(std::int64_t elements) const {
  const SourceSpan row = source->spanOf(dimensions.back());
  Padding padding{row.file, row.line, row.begin, row.end, longerBy(*source, dimensions.back(), elements)};
  padding.declarator = source->word(name);
  for (const TokenRange& dimension : dimensions)
    padding.declarator += fmt::format(
        "[{}]", &dimension == &dimensions.back() ? padding.length : source->textOf(source->spanOf(dimension)));
  // A comment among the dimensions may hold anything, and the declarator is shown between backquotes.
  padding.declarator = replaceAll(printable(padding.declarator), "`", "'");
  padding.address_taken_at = lineThatTakesAddress(*this);
  return padding;
}

std::vector<SharedArray> arraysBehind(const SourceFiles& files, const Kernel& kernel, const Access& access) {
  std::vector<SharedArray> named;
  if (const auto file = files.find(access.file.value_or("")); file != files.end() && access.line) {
    const SourceText& source = file->second;
    const TokenIndex first = source.firstOn(*access.line);
    const TokenIndex end = source.firstOn(*access.line + 1);
    for (const SharedArray& array : arraysDeclaredIn(source))
      if (array.name < end && first < endOfScope(array) &&
          std::ranges::any_of(
              source.occurrences(source.word(array.name)), [&](TokenIndex at) { return first <= at && at < end; }))
        named.push_back(array);
  }
  const auto file = files.find(kernel.file.value_or(""));
  if (!named.empty() || file == files.end())
    return named;
  std::vector<SharedArray> own = arraysDeclaredIn(file->second);
  std::erase_if(own, [&](const SharedArray& array) {
    const int line = array.source->lineOf(array.name);
    return line < kernel.line || line > kernel.end_line;
  });
  return own;
}

} // namespace culens

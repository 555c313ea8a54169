#include "analyzer/compare/name_parts.h"

#include "analyzer/query/kernel_pattern.h"

#include <algorithm>
#include <cctype>

namespace culens {

std::string withoutLambdaNumbers(std::string_view name) {
  std::string result(name);
  // `$_0` is how Clang names one that has no linkage.
  for (const std::string_view mark : {"'lambda", "$_", "'unnamed"})
    for (auto at = result.find(mark); at != std::string::npos; at = result.find(mark, at)) {
      at += mark.size();
      result.erase(at, result.find_first_not_of("0123456789", at) - at);
    }
  return result;
}

std::string_view ownNameOf(const Kernel& kernel) {
  const auto scope = kernel.family.rfind("::");
  return std::string_view(kernel.family).substr(scope == std::string::npos ? 0 : scope + 2);
}

std::string_view argumentsOf(const Kernel& kernel) {
  return std::string_view(kernel.name).substr(kernel.name.starts_with(kernel.family) ? kernel.family.size() : 0);
}

std::string_view familyOfName(std::string_view name) {
  name = withoutParameters(name);
  int depth = 0;
  for (std::size_t at = name.ends_with('>') ? name.size() : 0; at-- > 0;) {
    depth += static_cast<int>(name[at] == '>') - static_cast<int>(name[at] == '<');
    if (depth == 0)
      return name.substr(0, at);
  }
  return name;
}

std::vector<std::uint64_t> wordsOf(std::string_view name) {
  const auto is_letter = [](char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0; };
  std::vector<std::uint64_t> words;
  for (const auto* at = name.begin(); (at = std::find_if(at, name.end(), is_letter)) != name.end();) {
    const auto* end = std::find_if_not(at, name.end(), is_letter);
    words.push_back(std::hash<std::string_view>()({at, end}));
    at = end;
  }
  std::ranges::sort(words);
  return words;
}

} // namespace culens

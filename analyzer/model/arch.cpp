#include "analyzer/model/arch.h"

#include <algorithm>
#include <cctype>

namespace culens {

std::optional<Arch> parseArch(std::string_view text) {
  std::string lower;
  for (const char c : text)
    if (c != ' ')
      lower += static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  std::string_view rest = lower;
  const auto take = [&](std::string_view word) {
    const bool present = rest.starts_with(word);
    if (present)
      rest.remove_prefix(word.size());
    return present;
  };

  Arch arch;
  arch.is_virtual = take("compute");
  if ((arch.is_virtual || take("sm")) && !take("_"))
    take("-");
  std::string digits(rest.substr(0, rest.find_first_not_of("0123456789.")));
  rest.remove_prefix(digits.size());
  if (digits.size() > 2 && digits[digits.size() - 2] == '.')
    digits.erase(digits.size() - 2, 1);
  if (digits.size() < 2 || digits.size() > 3 || digits[0] == '0' || std::ranges::count(digits, '.') > 0)
    return std::nullopt;
  arch.number = std::stoi(digits);
  if (take("a"))
    arch.suffix = "a";
  else if (take("f"))
    arch.suffix = "f";
  if (take("-virtual"))
    arch.is_virtual = true;
  else
    take("-real");
  return rest.empty() ? std::optional(arch) : std::nullopt;
}

int archNumber(std::string_view name) { return parseArch(name).value_or(Arch()).number; }

bool archBefore(std::string_view left, std::string_view right) {
  return left != right && std::pair(parseArch(left), left) < std::pair(parseArch(right), right);
}

} // namespace culens

#include "analyzer/query/kernel_search.h"

#include "analyzer/support/digest.h"
#include "analyzer/support/text.h"

#include <algorithm>
#include <unordered_map>

namespace culens {

KernelSearch::KernelSearch(std::string_view text) {
  constexpr std::string_view signs = "<>=!";
  const std::string lower = lowercase(text);
  for (std::string_view rest = trim(lower); !rest.empty();) {
    const std::size_t sign = rest.find_first_of(signs);
    const bool is_condition = sign != std::string_view::npos && findMetric(trim(rest.substr(0, sign))) != nullptr;
    // A condition may have blanks around its sign.
    const std::string_view word =
        rest.substr(0, rest.find(' ', is_condition ? rest.find_first_not_of(" <>=!", sign) : 0));
    if (is_condition)
      conditions_.push_back(Condition::parse(word));
    else
      words_.push_back("*" + std::string(word) + "*");
    rest = trim(rest.substr(word.size()));
  }
}

bool KernelSearch::matches(const KernelResult& result) const {
  if (!std::ranges::all_of(conditions_, [&](const Condition& condition) { return condition.holds(result); }))
    return false;
  if (words_.empty())
    return true;
  const Kernel& kernel = *result.kernel;
  std::string text = lowercase(kernel.name + '\n' + kernel.file.value_or("") + '\n' + result.unit->name.file);
  std::erase(text, ' ');
  return std::ranges::all_of(words_, [&](const std::string& word) {
    return matchesWildcard(word, text) || std::string_view(word).substr(1, word.size() - 2) == kernel.id;
  });
}

std::vector<KernelFamily> foldFamilies(const std::vector<KernelResult>& results) {
  constexpr std::size_t key_digits = 10;
  std::vector<KernelFamily> families;
  std::unordered_map<std::string, std::size_t> positions;
  std::unordered_map<std::string_view, std::size_t> family_of_kernel;
  for (const KernelResult& result : results) {
    const Kernel& kernel = *result.kernel;
    const auto [known, is_new_kernel] = family_of_kernel.try_emplace(kernel.id);
    if (is_new_kernel) {
      const auto [entry, is_new] =
          positions.try_emplace(kernel.family + '\n' + kernel.file.value_or(""), families.size());
      if (is_new)
        families.push_back({digestOf(entry->first).substr(0, key_digits)});
      known->second = entry->second;
      ++families[entry->second].kernels;
    }
    families[known->second].results.push_back(&result);
  }
  return families;
}

std::vector<KernelFamily> foldArchitectures(const std::vector<const KernelResult*>& results) {
  std::vector<KernelFamily> kernels;
  std::unordered_map<std::string_view, std::size_t> positions;
  for (const KernelResult* result : results) {
    const auto [entry, is_new] = positions.try_emplace(result->kernel->id, kernels.size());
    if (is_new)
      kernels.push_back({result->kernel->id, {}, 1});
    kernels[entry->second].results.push_back(result);
  }
  return kernels;
}

} // namespace culens

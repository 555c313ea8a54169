#include "analyzer/query/kernel_search.h"

#include "analyzer/support/digest.h"
#include "analyzer/support/text.h"

#include <algorithm>
#include <unordered_map>

namespace culens {
namespace {

std::string_view firstWord(std::string_view text) { return text.substr(0, text.find(' ')); }

bool isInAName(std::initializer_list<const Assessment*> searched, std::string_view part) {
  return std::ranges::any_of(searched, [&](const Assessment* assessment) {
    return std::ranges::any_of(assessment->kernels, [&](const KernelResult& result) {
      return contains(lowercase(result.kernel->name), part) || contains(lowercase(result.short_name.text()), part);
    });
  });
}

/// The condition that the text starts with, be it a faulty one. Empty if its first word is a plain word.
std::string_view leadingCondition(std::string_view text, std::initializer_list<const Assessment*> searched) {
  const std::size_t sign = text.find_first_of(comparison_signs);
  if (sign == std::string_view::npos)
    return {};
  // A condition may have blanks in a heading, around its sign, and before its unit.
  const std::string_view name = trim(text.substr(0, sign));
  const Metric* metric = metricCalled(name);
  const bool is_one_word =
      !name.empty() && name.find_first_not_of("abcdefghijklmnopqrstuvwxyz_/") == std::string_view::npos;
  if (metric == nullptr && !is_one_word)
    return {};
  const std::size_t number = std::min(text.find_first_not_of(" <>=!", sign), text.size());
  const std::string_view amount = firstWord(text.substr(number));
  const bool is_number =
      amount.find_first_of("0123456789.") == 0 && !contains(amount, ">") && !amount.ends_with(',');
  // As in `tile<64` and `Rows=64`.
  const auto is_name = [&] {
    return sign == name.size() && (text[sign] == '<' || text[sign] == '=') &&
           !text.substr(sign + 1).starts_with('=') && isInAName(searched, text.substr(0, sign + 1));
  };
  if (metric == nullptr ? !is_number || is_name() : !is_number && is_name())
    return {};
  const std::size_t end = number + amount.size();
  const std::string_view next = firstWord(trim(text.substr(end)));
  const bool has_unit = is_number && isUnitOf(requireMetric(name), next);
  return text.substr(0, has_unit ? text.find(next, end) + next.size() : end);
}

} // namespace

KernelSearch::KernelSearch(std::string_view text, std::initializer_list<const Assessment*> searched) {
  const std::string lower = lowercase(text);
  for (std::string_view rest = trim(lower); !rest.empty();) {
    const std::string_view condition = leadingCondition(rest, searched);
    const std::string_view word = condition.empty() ? firstWord(rest) : condition;
    if (condition.empty())
      words_.push_back("*" + std::string(word) + "*");
    else
      conditions_.push_back(Condition::parse(condition));
    rest = trim(rest.substr(word.size()));
  }
}

bool KernelSearch::matches(const KernelResult& result) const {
  if (!std::ranges::all_of(conditions_, [&](const Condition& condition) { return condition.holds(result); }))
    return false;
  if (words_.empty())
    return true;
  const Kernel& kernel = *result.kernel;
  std::string text = lowercase(join(std::vector{kernel.name, result.short_name.text(), kernel.file.value_or(""),
                                                kernel.use_file.value_or(""), result.unit->name.file},
                                    "\n"));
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

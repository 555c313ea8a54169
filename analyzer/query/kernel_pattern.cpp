#include "analyzer/query/kernel_pattern.h"

#include "analyzer/query/short_names.h"
#include "analyzer/support/text.h"

#include <algorithm>
#include <cctype>
#include <functional>

namespace culens {
namespace {

std::string withoutBlanks(std::string_view text) {
  std::string compact(text);
  std::erase(compact, ' ');
  return compact;
}

} // namespace

std::string_view withoutParameters(std::string_view name) {
  if (!name.ends_with(')'))
    return name;
  int depth = 0;
  for (std::size_t at = name.size(); at-- > 0;) {
    depth += static_cast<int>(name[at] == ')') - static_cast<int>(name[at] == '(');
    if (depth == 0)
      return name.substr(0, at);
  }
  return name;
}

bool matchesKernel(std::string_view pattern, const Kernel& kernel) {
  if (pattern == kernel.id || pattern == kernel.mangled || matchesShortName(pattern, kernel))
    return true;
  // Each pattern of culens.toml meets every kernel, and its first word rules out most.
  const auto is_letter = [](char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; };
  if (!contains(kernel.name, {pattern.begin(), std::ranges::find_if_not(pattern, is_letter)}))
    return false;
  const std::string wanted = withoutBlanks(pattern);
  const auto last_scope = kernel.family.rfind("::");
  const std::size_t base = last_scope == std::string::npos ? 0 : last_scope + 2;
  for (const std::string_view form :
       {std::string_view(kernel.name), withoutParameters(kernel.name), std::string_view(kernel.family)})
    // From the start, and from after each `::` of the kernel's own scopes.
    for (std::size_t start = 0; start <= base && start < form.size();
         start = std::min(kernel.family.find("::", start), base) + 2)
      if (matchesWildcard(wanted, withoutBlanks(form.substr(start))))
        return true;
  return false;
}

std::vector<KernelResult> findKernels(const std::vector<KernelResult>& kernels, std::string_view query) {
  constexpr std::size_t shortest_id_prefix = 6;
  const std::string anywhere = "*" + lowercase(withoutBlanks(query)) + "*";
  const std::string compact = withoutBlanks(query);
  using Result = const KernelResult&;
  const std::array<std::function<bool(Result)>, 4> readings{
      [&](Result result) {
        return !result.short_name.text().empty() && withoutBlanks(result.short_name.text()) == compact;
      },
      [&](Result result) { return matchesKernel(query, *result.kernel); },
      [&](Result result) { return query.size() >= shortest_id_prefix && result.kernel->id.starts_with(query); },
      [&](Result result) {
        return matchesWildcard(anywhere,
                               lowercase(withoutBlanks(result.kernel->name + '\n' + result.short_name.text())));
      }};
  std::vector<KernelResult> found;
  for (const auto& matches : readings)
    if (found.empty())
      std::ranges::copy_if(kernels, std::back_inserter(found), matches);
  return found;
}

} // namespace culens

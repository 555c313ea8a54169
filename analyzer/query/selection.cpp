#include "analyzer/query/selection.h"

#include "analyzer/query/kernel_pattern.h"
#include "analyzer/support/text.h"

#include <algorithm>
#include <cstring>
#include <set>

namespace culens {
namespace {

bool matchesFile(const std::string& pattern, const KernelResult& result) {
  const std::string anywhere = "*" + pattern + "*";
  return matchesWildcard(anywhere, result.unit->name.file) ||
         matchesWildcard(anywhere, result.kernel->file.value_or("")) ||
         matchesWildcard(anywhere, result.kernel->use_file.value_or(""));
}

/// Numbers within a text go by their value: `tile<2>` comes before `tile<100>`.
int compareNaturally(const std::string& left, const std::string& right) {
  return strverscmp(left.c_str(), right.c_str());
}

const std::string& listedName(const KernelResult& result) {
  return result.short_name.text().empty() ? result.kernel->name : result.short_name.text();
}

/// A library's kernel is listed at the user's line that instantiates it.
std::pair<std::string, Figure> listedPlace(const Kernel& kernel) {
  return kernel.use_file ? std::pair(*kernel.use_file, kernel.use_line)
                         : std::pair(kernel.file.value_or(""), kernel.line);
}

auto badness(const KernelResult& result) {
  const std::optional<Occupancy>& occupancy = result.occupancy;
  return std::tuple(occupancy && occupancy->blocks_per_sm == 0, totalSpills(result), result.kernel->stack_bytes,
                    occupancy ? -occupancy->fraction : -1, result.kernel->registers);
}

/// Works out each key once, and moves each result once.
template <class Key>
void sortDescending(std::vector<KernelResult>& kernels, const Key& key_of) {
  std::vector<std::pair<decltype(key_of(kernels.front())), KernelResult*>> order;
  order.reserve(kernels.size());
  for (KernelResult& result : kernels)
    order.emplace_back(key_of(result), &result);
  std::ranges::stable_sort(order, [](const auto& left, const auto& right) { return left.first > right.first; });
  std::vector<KernelResult> sorted;
  sorted.reserve(kernels.size());
  for (const auto& entry : order)
    sorted.push_back(std::move(*entry.second));
  kernels = std::move(sorted);
}

} // namespace

void applyFilter(Assessment& assessment, const KernelFilter& filter) {
  std::vector<KernelResult>& kernels = assessment.kernels;
  const std::size_t before = kernels.size();
  if (filter.name)
    kernels = findKernels(kernels, *filter.name);
  std::erase_if(kernels, [&](const KernelResult& result) {
    return (filter.file && !matchesFile(*filter.file, result)) ||
           (!filter.archs.empty() && std::ranges::count(filter.archs, result.kernel->arch) == 0) ||
           !std::ranges::all_of(filter.conditions,
                                [&](const Condition& condition) { return condition.holds(result); });
  });
  if (kernels.size() == before)
    return;
  assessment.filtered = true;
  std::set<std::pair<std::string_view, std::string_view>> kept;
  for (const KernelResult& result : kernels)
    kept.emplace(result.kernel->id, result.kernel->arch);
  std::erase_if(assessment.findings, [&](const Finding& finding) {
    return std::ranges::none_of(finding.kernels, [&](const std::string& kernel) {
      return std::ranges::any_of(finding.archs,
                                 [&](const std::string& arch) { return kept.contains({kernel, arch}); });
    });
  });
}

void sortKernels(std::vector<KernelResult>& kernels, std::string_view order) {
  if (order == "worst") {
    sortDescending(kernels, badness);
  } else if (order == "name") {
    std::ranges::stable_sort(kernels, [](const KernelResult& left, const KernelResult& right) {
      return compareNaturally(listedName(left), listedName(right)) < 0;
    });
  } else if (order == "file") {
    std::ranges::stable_sort(
        kernels,
        [](const auto& left, const auto& right) {
          const int by_file = compareNaturally(left.first, right.first);
          return by_file != 0 ? by_file < 0 : left.second < right.second;
        },
        [](const KernelResult& result) { return listedPlace(*result.kernel); });
  } else {
    const Metric& metric = requireMetric(order, "worst, name, file, ");
    sortDescending(kernels, [&](const KernelResult& result) {
      const std::optional<double> figure = metric.readAsListed(result);
      return figure && metric.lower_is_worse ? std::optional(-*figure) : figure;
    });
  }
}

} // namespace culens

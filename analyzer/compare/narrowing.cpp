#include "analyzer/compare/compare.h"
#include "analyzer/query/kernel_pattern.h"

#include <algorithm>
#include <set>

namespace culens {

void narrowToKernel(Comparison& comparison, const std::string& query) {
  std::set<const Kernel*> meant;
  std::int64_t in_head = 0;
  for (const Assessment* side : {comparison.base.get(), comparison.head.get()}) {
    in_head = 0;
    for (const KernelResult& result : findKernels(side->kernels, query)) {
      meant.insert(result.kernel);
      in_head += comparison.head_arch.value_or(result.kernel->arch) == result.kernel->arch ? 1 : 0;
    }
  }
  const auto is_meant = [&](const KernelResult* result) {
    return result != nullptr && meant.contains(result->kernel);
  };
  std::erase_if(comparison.changes,
                [&](const KernelChange& change) { return !is_meant(change.base) && !is_meant(change.head); });
  comparison.unchanged = in_head - std::ranges::count_if(comparison.changes, is_meant, &KernelChange::head);
  for (std::vector<FindingChange>* findings : {&comparison.new_findings, &comparison.resolved_findings})
    std::erase_if(*findings,
                  [&](const FindingChange& change) { return std::ranges::none_of(change.kernels, is_meant); });
}

} // namespace culens

#include "analyzer/query/run_totals.h"

#include "analyzer/model/metrics.h"
#include "analyzer/query/build_cost.h"

#include <algorithm>
#include <unordered_set>

namespace culens {
namespace {

class Mean {
public:
  void add(double value) {
    sum_ += value;
    ++count_;
  }
  [[nodiscard]] std::optional<double> value() const {
    return count_ > 0 ? std::optional(sum_ / count_) : std::nullopt;
  }

private:
  double sum_ = 0;
  int count_ = 0;
};

/// With no `arch`, of all.
Totals sumUp(const Assessment& assessment, const OptionalText& arch, const CostRow& cost) {
  Totals totals{.compile_ms = cost.wall_ms, .peak_rss_bytes = cost.peak_rss_bytes};
  std::unordered_set<std::string_view> ids;
  Mean registers;
  Mean occupancy;
  for (const KernelResult& result : assessment.kernels) {
    const Kernel& kernel = *result.kernel;
    if (arch && kernel.arch != *arch)
      continue;
    ids.insert(kernel.id);
    ++totals.results;
    if (const Figure spills = totalSpills(result)) {
      addTo(totals.spill_bytes, spills);
      addTo(totals.spilling_results, *spills > 0 ? 1 : 0);
    }
    addTo(totals.code_bytes, kernel.code_bytes);
    if (kernel.registers)
      registers.add(static_cast<double>(*kernel.registers));
    if (result.occupancy)
      occupancy.add(result.occupancy->fraction);
  }
  totals.kernels = std::ssize(ids);
  totals.mean_registers = registers.value();
  totals.mean_occupancy = occupancy.value();
  for (const Finding& finding : assessment.findings)
    if (!arch || std::ranges::count(finding.archs, *arch) > 0)
      ++(finding.severity == Severity::error     ? totals.errors
         : finding.severity == Severity::warning ? totals.warnings
                                                 : totals.infos);
  return totals;
}

} // namespace

RunTotals totalsOf(const Assessment& assessment) {
  // Without its kernels, whose costs are the slow part and are not needed here.
  const BuildCost cost = summarizeBuild({.run = assessment.run}, 0);
  RunTotals totals{.all = sumUp(assessment, std::nullopt, cost.total)};
  totals.all.untimed_steps = cost.untimed_steps;
  for (const KernelResult& result : assessment.kernels) {
    const std::string& arch = result.kernel->arch;
    if (totals.by_arch.contains(arch))
      continue;
    const auto row = std::ranges::find(cost.by_arch, arch, &CostRow::name);
    Totals& of_arch = totals.by_arch[arch] = sumUp(assessment, arch, row != cost.by_arch.end() ? *row : CostRow{});
    of_arch.untimed_steps = cost.untimed_steps;
  }
  return totals;
}

} // namespace culens

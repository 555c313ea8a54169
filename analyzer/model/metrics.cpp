#include "analyzer/model/metrics.h"

#include <algorithm>

namespace culens {
namespace {

std::optional<double> asReal(Figure figure) {
  return figure ? std::optional(static_cast<double>(*figure)) : std::nullopt;
}

template <Figure Kernel::* Member>
std::optional<double> ofKernel(const KernelResult& result) {
  return asReal(result.kernel->*Member);
}

template <auto Member>
std::optional<double> ofOccupancy(const KernelResult& result) {
  return result.occupancy ? std::optional(static_cast<double>((*result.occupancy).*Member)) : std::nullopt;
}

using enum Metric::Unit;

constexpr std::array<Metric, 13> metrics{{
    {"registers", "Regs", count, false, ofKernel<&Kernel::registers>},
    {"spills", "Spills", bytes, false, [](const KernelResult& result) { return asReal(totalSpills(result)); }},
    {"spill_stores", "Spill stores", bytes, false, ofKernel<&Kernel::spill_stores>},
    {"spill_loads", "Spill loads", bytes, false, ofKernel<&Kernel::spill_loads>},
    {"stack_bytes", "Stack", bytes, false, ofKernel<&Kernel::stack_bytes>},
    {"shared_bytes", "Shared", bytes, false, ofKernel<&Kernel::shared_bytes>},
    {"constant_bytes", "Constant", bytes, false, ofKernel<&Kernel::constant_bytes>},
    {"barriers", "Barriers", count, false, ofKernel<&Kernel::barriers>},
    {"code_bytes", "Code", bytes, false, ofKernel<&Kernel::code_bytes>},
    {"block", "Block", count, false, ofOccupancy<&Occupancy::block>},
    {"blocks_per_sm", "Blocks/SM", count, true, ofOccupancy<&Occupancy::blocks_per_sm>},
    {"occupancy", "Occupancy", fraction, true, ofOccupancy<&Occupancy::fraction>},
    {"ptxas_ms", "ptxas", milliseconds, false, [](const KernelResult& result) { return result.ptxas_ms; }},
}};

} // namespace

std::span<const Metric> allMetrics() { return metrics; }

const Metric* findMetric(std::string_view key) {
  const auto* found = std::ranges::find(metrics, key, &Metric::key);
  return found == metrics.end() ? nullptr : found;
}

Figure totalSpills(const KernelResult& result) {
  const Kernel& kernel = *result.kernel;
  if (!kernel.spill_stores || !kernel.spill_loads)
    return std::nullopt;
  std::int64_t total = *kernel.spill_stores + *kernel.spill_loads;
  for (const DeviceFunction* callee : result.callees)
    total += callee->spill_stores.value_or(0) + callee->spill_loads.value_or(0);
  return total;
}

} // namespace culens

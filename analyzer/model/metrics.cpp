#include "analyzer/model/metrics.h"

#include "analyzer/model/prediction.h"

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

template <Figure (*Total)(const KernelResult&)>
std::optional<double> ofTotal(const KernelResult& result) {
  return asReal(Total(result));
}

/// Static and dynamic together, since both count against the occupancy.
std::optional<double> sharedAtLaunch(const KernelResult& result) {
  const Figure fixed = result.kernel->shared_bytes;
  return asReal(fixed && result.occupancy ? *fixed + result.occupancy->dynamic_shared : fixed);
}

std::optional<double> boundCycles(const KernelResult& result) {
  return asReal(result.bound ? Figure(result.bound->cycles) : std::nullopt);
}

std::optional<double> warpInstructions(const KernelResult& result) {
  return asReal(result.prediction != nullptr ? Figure(result.prediction->warp_instructions) : std::nullopt);
}

std::optional<double> hotLoopInstructions(const KernelResult& result) {
  const Prediction* prediction = result.prediction;
  return asReal(prediction != nullptr && prediction->hot_loop ? Figure(prediction->hot_loop->instructions)
                                                              : std::nullopt);
}

using enum Metric::Unit;
using enum Metric::Alarm;
using enum Metric::Shown;

constexpr Metric::Change not_compared{.shown = never, .counts = false};

// New rows go last, since the columns of CSV keep their places.
constexpr auto metrics = std::to_array<Metric>({
    {.key = "registers",
     .heading = "Regs",
     .budget_key = "max_registers",
     .member = ofKernel<&Kernel::registers>,
     .change = {.shown = always, .alarm = warning, .expendable = 0, .heading = "Registers"}},
    {.key = "spills",
     .heading = "Spills",
     .unit = bytes,
     .budget_key = "max_spill_bytes",
     .member = ofTotal<totalSpills>,
     .change = {.shown = if_changed, .alarm = error, .expendable = 0, .of_new_kernel = true}},
    {.key = "spill_stores",
     .heading = "Spill stores",
     .unit = bytes,
     .member = ofKernel<&Kernel::spill_stores>,
     .change = not_compared},
    {.key = "spill_loads",
     .heading = "Spill loads",
     .unit = bytes,
     .member = ofKernel<&Kernel::spill_loads>,
     .change = not_compared},
    {.key = "stack_bytes",
     .heading = "Stack",
     .unit = bytes,
     .budget_key = "max_stack_bytes",
     .member = ofKernel<&Kernel::stack_bytes>,
     .change = {.shown = if_changed,
                .alarm = warning,
                .expendable = 2,
                .of_new_kernel = true,
                .reader = ofTotal<totalStack>}},
    {.key = "shared_bytes",
     .heading = "Shared",
     .unit = bytes,
     .budget_key = "max_shared_bytes",
     .member = ofKernel<&Kernel::shared_bytes>,
     .listed = sharedAtLaunch,
     .change = {.shown = if_changed, .alarm = warning, .expendable = 1}},
    {.key = "constant_bytes",
     .heading = "Constant",
     .unit = bytes,
     .member = ofKernel<&Kernel::constant_bytes>,
     .change = not_compared},
    {.key = "barriers",
     .heading = "Barriers",
     .member = ofKernel<&Kernel::barriers>,
     .change = {.shown = if_changed, .alarm = warning, .expendable = 3}},
    {.key = "code_bytes",
     .heading = "Code",
     .unit = bytes,
     .budget_key = "max_code_bytes",
     .member = ofKernel<&Kernel::code_bytes>,
     .change = {.expendable = 5, .heading = "Code bytes", .of_new_kernel = true}},
    {.key = "block",
     .heading = "Block",
     .member = ofOccupancy<&Occupancy::block>,
     .change = {.shown = if_changed, .expendable = 3, .counts = false}},
    {.key = "blocks_per_sm",
     .heading = "Blocks/SM",
     .lower_is_worse = true,
     .budget_key = "min_blocks_per_sm",
     .member = ofOccupancy<&Occupancy::blocks_per_sm>,
     .change = {.shown = if_changed, .alarm = error, .expendable = 4}},
    {.key = "occupancy",
     .heading = "Occupancy",
     .unit = fraction,
     .lower_is_worse = true,
     .budget_key = "min_occupancy",
     .member = ofOccupancy<&Occupancy::fraction>,
     .change = {.shown = always, .alarm = error, .expendable = 0}},
    {.key = "ptxas_ms",
     .heading = "ptxas",
     .unit = milliseconds,
     .budget_key = "max_ptxas_seconds",
     .member = [](const KernelResult& result) { return result.ptxas_ms; },
     .change = not_compared},
    {.key = "sass_instructions", .heading = "Instructions", .budget_key = "max_sass_instructions"},
    // A run need not predict every kernel, so these alone do not make one count as changed.
    {.key = "bound_cycles",
     .heading = "Min cycles",
     .budget_key = "max_bound_cycles",
     .derived = boundCycles,
     .change = {.counts = false},
     .predicted = true},
    {.key = "warp_instructions",
     .heading = "Warp instructions",
     .budget_key = "max_warp_instructions",
     .derived = warpInstructions,
     .change = not_compared,
     .predicted = true},
    {.key = "hot_loop_instructions",
     .heading = "Hot loop",
     .budget_key = "max_hot_loop_instructions",
     .derived = hotLoopInstructions,
     .change = not_compared,
     .predicted = true},
});

} // namespace

std::optional<double> Metric::read(const KernelResult& result) const {
  if (member != nullptr)
    return member(result);
  if (const std::optional<double> value = derived != nullptr ? derived(result) : std::nullopt)
    return value;
  const auto found = result.kernel->figures.find(key);
  return found != result.kernel->figures.end() ? asReal(found->second) : std::nullopt;
}

std::optional<double> Metric::readAsListed(const KernelResult& result) const {
  return listed != nullptr ? listed(result) : read(result);
}

std::optional<double> Metric::readToCompare(const KernelResult& result) const {
  return change.reader != nullptr ? change.reader(result) : read(result);
}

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

Figure totalStack(const KernelResult& result) {
  return std::max(result.kernel->stack_bytes, result.kernel->cumulative_stack_bytes);
}

} // namespace culens

#include "analyzer/extract/checked_figures.h"

#include "analyzer/support/text.h"

#include <fmt/core.h>

#include <set>

namespace culens {
namespace {

bool hasSpillFigures(const PtxasFrame& frame) { return frame.spill_stores && frame.spill_loads; }

/// True if the figure had to be replaced.
bool takeFromCubin(Figure& read, Figure stated) { return stated && std::exchange(read, stated) != stated; }

} // namespace

OptionalText checkAgainstCubin(PtxasLog& log, const Cubin& cubin) {
  std::set<std::string> logged;
  for (const PtxasKernel& kernel : log.kernels)
    logged.insert(kernel.mangled);
  for (const auto& [symbol, code] : cubin.functions)
    if (code.is_kernel && !logged.contains(symbol))
      log.kernels.push_back({.mangled = symbol});
  // Under -rdc and -G kernels share their callees, so one that is unread may be any kernel's.
  std::set<std::string> with_unread_callee;
  bool any_callee_unread = false;
  for (const PtxasFunction& function : log.functions)
    if (!hasSpillFigures(function.frame)) {
      with_unread_callee.insert(function.after_kernel);
      any_callee_unread = any_callee_unread || cubin.relocatable || cubin.functions.contains(function.mangled);
    }

  std::int64_t corrected = 0;
  std::int64_t without_spills = 0;
  for (PtxasKernel& kernel : log.kernels) {
    const auto found = cubin.functions.find(kernel.mangled);
    if (found == cubin.functions.end())
      continue;
    const CubinFunction& code = found->second;
    const bool frame_differs = takeFromCubin(kernel.frame.stack_bytes, code.frame_bytes);
    const bool registers_differ = takeFromCubin(kernel.registers, code.registers);
    // Before the link, the cubin has only a part of a kernel's shared memory.
    const bool shared_differs = (!cubin.relocatable || kernel.shared_bytes.value_or(0) == 0) &&
                                takeFromCubin(kernel.shared_bytes, code.shared_bytes);
    corrected += frame_differs || registers_differ || shared_differs ? 1 : 0;
    if (frame_differs || !hasSpillFigures(kernel.frame) || any_callee_unread ||
        with_unread_callee.contains(kernel.mangled)) {
      kernel.frame.spill_stores = kernel.frame.spill_loads = std::nullopt;
      ++without_spills;
    }
  }
  std::vector<std::string> effects;
  if (without_spills > 0)
    effects.push_back(fmt::format("the spills of {} are unknown", counted(without_spills, "kernel")));
  if (corrected > 0)
    effects.push_back(fmt::format("the figures of {} were taken from the cubin", counted(corrected, "kernel")));
  if (effects.empty())
    return std::nullopt;
  return "culens does not understand all that this ptxas prints: " + join(effects, ", and ");
}

} // namespace culens

#include "analyzer/findings/evidence.h"
#include "analyzer/model/metrics.h"
#include "analyzer/query/kernel_pattern.h"

#include <fmt/core.h>

#include <algorithm>

namespace culens {
namespace {

struct SpillBytes {
  std::int64_t stores = 0;
  std::int64_t loads = 0;
};

SpillBytes spillsOfCallees(const KernelResult& result) {
  SpillBytes bytes;
  for (const DeviceFunction* callee : result.callees) {
    bytes.stores += callee->spill_stores.value_or(0);
    bytes.loads += callee->spill_loads.value_or(0);
  }
  return bytes;
}

/// The function that spills most, and "and others" if it is not the only one.
std::string spillingCallees(const KernelResult& result) {
  const auto bytes = [](const DeviceFunction* callee) {
    return callee->spill_stores.value_or(0) + callee->spill_loads.value_or(0);
  };
  const bool several =
      std::ranges::count_if(result.callees, [&](const auto* callee) { return bytes(callee) > 0; }) > 1;
  return std::string(withoutParameters(std::ranges::max(result.callees, {}, bytes)->name)) +
         (several ? " and others" : "");
}

} // namespace

void checkRegisterSpill(RuleContext& context) {
  for (const KernelResult& result : context.optimizedKernels()) {
    const Kernel& kernel = *result.kernel;
    const std::int64_t total = totalSpills(result).value_or(0);
    if (total == 0)
      continue;
    const EvidenceList lines = evidenceOf(result, EvidenceKind::spill);
    const bool in_loop = !lines.empty() && lines.front()->loop_depth > 0;
    const SpillBytes called = spillsOfCallees(result);
    const std::int64_t in_callees = called.stores + called.loads;
    Observation observation = atLines(result, lines, "spill instruction");
    observation.weight = static_cast<double>(total) * (in_loop ? 100 : 1);
    // The figures are those of the tables: the kernel's own and its callees' together.
    observation.message =
        fmt::format("{} spills {} bytes of stores and {} of loads at {} registers{}", shortNameOf(result),
                    kernel.spill_stores.value_or(0) + called.stores, kernel.spill_loads.value_or(0) + called.loads,
                    kernel.registers.value_or(0), in_loop ? ", in a loop" : "");
    if (in_callees > 0)
      observation.message += fmt::format("; {} {} bytes are in {}, which it calls without inlining",
                                         in_callees == total ? "all" : fmt::format("{} of the", in_callees), total,
                                         spillingCallees(result));
    if (in_callees * 2 > total)
      observation.remedy = "A real call saves registers on the stack. If it is on a hot path, let it be inlined.";
    else
      observation.remedy =
          "Keep fewer values live at once (a smaller tile, less unrolling), or allow more registers" +
          (canBeTuned(result) ? fmt::format(": `culens tune {}` shows the trade.", kernel.id) : ".");
    if (in_callees == total) {
      // Saving registers at a function's entry is what any call costs, and is the same whoever calls.
      observation.severity = in_loop ? Severity::warning : Severity::info;
      if (!lines.empty())
        observation.subject = observation.site;
    }
    context.report(std::move(observation));
  }
}

} // namespace culens

#include "analyzer/findings/evidence.h"

#include <fmt/core.h>

#include <algorithm>

namespace culens {

void checkLocalMemory(RuleContext& context) {
  for (const KernelResult& result : context.optimizedKernels()) {
    const EvidenceList lines = evidenceOf(result, EvidenceKind::local_array);
    std::int64_t stack = result.kernel->stack_bytes.value_or(0);
    for (const DeviceFunction* callee : result.callees)
      stack = std::max(stack, callee->stack_bytes.value_or(0));
    // ptxas can still move into registers what the PTX keeps in local memory.
    if (lines.empty() || stack == 0)
      continue;
    Observation observation = atLines(result, lines, "local load");
    // The user cannot unroll a library's loops.
    if (result.kernel->use_file && observation.site == siteOf(result))
      observation.severity = Severity::info;
    observation.weight = static_cast<double>(stack);
    observation.message = fmt::format("{} reads an array from local memory{} ({} bytes of stack a thread)",
                                      shortNameOf(result), inLoop(*lines.front()), stack);
    observation.remedy = "An array stays in registers only if every index is a compile-time constant: unroll the "
                         "loops over it, or move it to shared memory.";
    context.report(std::move(observation));
  }
}

} // namespace culens

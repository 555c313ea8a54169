#include "analyzer/findings/evidence.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

namespace culens {

void checkStubKernel(RuleContext& context) {
  if (std::ranges::none_of(context.assessment.kernels, isStub))
    return;
  std::unordered_set<std::string_view> with_real_code;
  for (const KernelResult& result : context.assessment.kernels)
    if (!isStub(result))
      with_real_code.insert(result.kernel->id);
  for (const KernelResult& result : context.optimizedKernels()) {
    const Kernel& kernel = *result.kernel;
    if (!isStub(result) || kernel.library)
      continue;
    const bool traps = !evidenceOf(result, EvidenceKind::trap_only).empty();
    const bool has_real_code = with_real_code.contains(kernel.id);
    // A body with no room for a preprocessor test was written empty, as for a warm-up.
    if (!traps && kernel.end_line && kernel.end_line <= kernel.line.value_or(0) + 2 && !has_real_code)
      continue;
    context.report({&result, siteOf(result),
                    fmt::format("{} {}{}", shortNameOf(result), traps ? "is only a trap" : "is empty",
                                has_real_code ? ", though it has real code for another target" : ""),
                    "Its body is compiled out, usually by a test of __CUDA_ARCH__. Make sure that the host never "
                    "launches it there.",
                    traps ? 1.0 : 0.0, has_real_code ? Severity::warning : Severity::info});
  }
}

} // namespace culens

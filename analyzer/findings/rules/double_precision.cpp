#include "analyzer/findings/evidence.h"

#include <fmt/core.h>

namespace culens {

void checkDoublePrecision(RuleContext& context) {
  for (const KernelResult& result : context.optimizedKernels())
    for (const Evidence* evidence : evidenceOf(result, EvidenceKind::double_math))
      context.report(
          {&result, siteOf(result, *evidence),
           fmt::format("a float is widened to double for arithmetic{} in {}", inLoop(*evidence),
                       shortNameOf(result)),
           "Most GPUs do doubles 32 to 64 times slower. Unless you need the precision, make every operand here a "
           "float: declare variables as float, not double, end literals with f, and call float functions (expf).",
           static_cast<double>(evidence->loop_depth)});
}

} // namespace culens

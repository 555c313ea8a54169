#include "analyzer/findings/evidence.h"

namespace culens {

void checkSetmaxnregIgnored(RuleContext& context) {
  reportEach(
      context, EvidenceKind::setmaxnreg_ignored, "does not get the registers that setmaxnreg asks for",
      "Give the kernel __launch_bounds__(threads, 1) or __maxnreg__, and make no calls that are not inlined.");
}

} // namespace culens

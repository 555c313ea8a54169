#include "analyzer/findings/evidence.h"

namespace culens {

void checkRecursion(RuleContext& context) {
  reportEach(context, EvidenceKind::recursion, "has a stack of no known size, since this function calls itself",
             "A deep call overflows the stack (cudaLimitStackSize) and ends the kernel. Use a loop, or a template "
             "of bounded depth.");
}

} // namespace culens

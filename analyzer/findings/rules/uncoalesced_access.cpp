#include "analyzer/findings/access_findings.h"

namespace culens {

void checkUncoalescedAccess(RuleContext& context) {
  reportCostlyAccesses(context, MemorySpace::global, "is not coalesced");
}

} // namespace culens

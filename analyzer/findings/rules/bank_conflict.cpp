#include "analyzer/findings/access_findings.h"

namespace culens {

void checkBankConflict(RuleContext& context) {
  reportCostlyAccesses(context, MemorySpace::shared, "has bank conflicts");
}

} // namespace culens

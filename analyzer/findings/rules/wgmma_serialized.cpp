#include "analyzer/findings/evidence.h"

namespace culens {

void checkWgmmaSerialized(RuleContext& context) {
  reportEach(context, EvidenceKind::wgmma_serialized, "runs its wgmma instructions one at a time",
             "Between wgmma.fence and wgmma.wait_group, leave the accumulators alone and make no calls that are "
             "not inlined.");
}

} // namespace culens

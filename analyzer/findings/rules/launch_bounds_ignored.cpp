#include "analyzer/findings/evidence.h"

namespace culens {

void checkLaunchBoundsIgnored(RuleContext& context) {
  reportEach(
      context, EvidenceKind::bounds_ignored, "has launch bounds that ask for more than an SM holds",
      "Lower the second argument of __launch_bounds__ for this architecture; as it is, it limits no registers.");
}

} // namespace culens

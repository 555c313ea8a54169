#include "analyzer/findings/access_costs.h"
#include "analyzer/findings/access_findings.h"

#include <fmt/core.h>

namespace culens {

void checkMisalignedAccess(RuleContext& context) {
  const auto describe = [](const KernelResult&, const Access& access) {
    return fmt::format("makes {} at byte {}, which is no multiple of {}; the GPU stops it with \"misaligned "
                       "address\"",
                       anAccess(access), access.misaligned_at.value_or(0), access.width);
  };
  reportFaultyAccesses(
      context, &Access::misaligned_at, describe,
      "Make the offset and the row length multiples of the access's size, or use a narrower type.");
}

} // namespace culens

#include "analyzer/findings/compatibility.h"

namespace culens {

void checkUnsupportedGpu(RuleContext& context) {
  for (Observation& gap : gapsOnRequiredGpus(context.assessment, context.settings))
    context.report(std::move(gap));
}

} // namespace culens

#include "analyzer/findings/rules.h"

namespace culens {

void checkDebugBuild(RuleContext& context) {
  for (const KernelResult& result : context.assessment.kernels)
    if (result.target().device_debug)
      context.report(
          {.result = &result,
           .site = {result.unit->name.file, 1},
           .message = "compiled with -G, which turns device optimization off: these figures are not those of a "
                      "release build",
           .remedy = "Use -lineinfo in place of -G, except when stepping through kernels in a debugger.",
           .subject = Site()});
}

} // namespace culens

#include "analyzer/findings/launch_choice.h"
#include "analyzer/findings/launch_faults.h"

#include <fmt/core.h>

namespace culens {

void checkPartialWarp(RuleContext& context) {
  for (const KernelResult& result : context.assessment.kernels)
    for (const Launch* written : result.launches) {
      const Launch launch = asExecuted(*result.kernel, *written);
      const std::int64_t threads = launch.threads().value_or(0);
      // A single thread is always a small job done on purpose, and a block smaller than a warp mostly is.
      if (threads <= 1 || threads % warp_size == 0 || launch.uncertain || result.kernel->library ||
          findLaunchFault(*result.kernel, launch, context.opt_ins_of(result)))
        continue;
      const std::int64_t rounded = (threads + warp_size - 1) / warp_size * warp_size;
      const Figure allowed =
          result.kernel->required_threads ? result.kernel->required_threads : result.kernel->max_threads;
      context.report(
          {.result = &result,
           .site = {launch.file, launch.line},
           .message = fmt::format("a block of {} threads leaves {} lanes of its last warp idle in {}", threads,
                                  rounded - threads, shortNameOf(result)),
           .remedy = fmt::format("Use a multiple of {}, such as {}{}.", warp_size, rounded,
                                 allowed && *allowed < rounded ? ", here and in the kernel's attribute" : ""),
           .severity = threads > warp_size ? Severity::warning : Severity::info});
    }
}

} // namespace culens

#include <algorithm>

#include "analyzer/occupancy/architectures.h"
#include "analyzer/report/json_report.h"
#include "analyzer/report/kernel_text.h"
#include "cli/interrupt.h"
#include "cli/kernel_choice.h"
#include "cli/output.h"
#include "cli/progress_bar.h"

namespace culens {
namespace {

struct Tune {
  KernelChoice kernel;
  TuneRequest request;
  StoreOption store;
  Output output;

  void declare(Options& options) {
    kernel.declare(options);
    options.integer({"--block", "N", "Threads of a block, in place of the kernel's launch"}, 1,
                    max_threads_per_block, request.block);
    options.repeated({"--registers", "LIST", "Register caps to try in place of the usual range"}, true,
                     [this](const std::string& word) {
                       request.registers.push_back(integerWithin(word, 1, max_registers_per_thread));
                     });
    declareJobLimits(options, request.jobs, request.timeout_seconds);
    store.declare(options);
    output.declare(options);
  }

  ExitCode run() {
    Engine& engine = store.engine();
    Assessment assessment = kernel.choose(engine.assessRun(engine.resolveRun(kernel.run)));
    const auto has_occupancy = [](const KernelResult& result) { return result.occupancy.has_value(); };
    if (std::ranges::any_of(assessment.kernels, has_occupancy))
      std::erase_if(assessment.kernels, std::not_fn(has_occupancy));
    std::vector<Tuning> tunings;
    for (const KernelResult& result : assessment.kernels) {
      ProgressBar bar(result.kernel->arch + " trial");
      tunings.push_back(engine.tune(*assessment.run, result, request, catchInterrupts(), bar.listener()));
      if (wasInterrupted())
        return ExitCode::cannot_work;
    }
    output.write(output.format == "json" ? tuningsJson(tunings) : tuningsText(tunings, output.terminal()));
    return ExitCode::done;
  }
};

const Subcommand<Tune> subcommand("tune", "Recompile a kernel under launch bounds and register caps");

} // namespace
} // namespace culens

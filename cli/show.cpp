#include "analyzer/report/json/json_report.h"
#include "analyzer/report/text/kernel_text.h"
#include "analyzer/stored/code_view.h"
#include "analyzer/support/error.h"
#include "cli/interrupt.h"
#include "cli/kernel_choice.h"
#include "cli/output.h"

namespace culens {
namespace {

struct Show {
  KernelChoice kernel;
  bool lines = false;
  bool code = false;
  StoreOption store;
  Output output;

  void declare(Options& options) {
    kernel.declare(options);
    options.flag("--lines", "Add the instructions, spills and live registers of each source line", lines);
    options.flag("--code", "Add the PTX and SASS under the source lines that they came from", code);
    store.declare(options);
    output.declare(options);
  }

  ExitCode run() {
    const Assessment assessment = kernel.choose(store.assess(kernel.run));
    std::vector<Listing> listings;
    if (lines || code) {
      if (namesReportFile(kernel.run))
        throw Error("a JSON report holds no code; name a run in the database");
      catchInterrupts();
      for (const KernelResult& result : assessment.kernels)
        listings.push_back(listKernel(store.engine().store(), *assessment.run, result));
    }
    output.write(output.format == "json" ? kernelsJson(assessment, listings)
                                         : kernelText(assessment, listings, code, output.terminal()));
    return ExitCode::done;
  }
};

const Subcommand<Show> show_command("show", "Print one kernel in depth");

} // namespace
} // namespace culens

#include <algorithm>

#include "analyzer/query/kernel_pattern.h"
#include "analyzer/report/interchange/code_csv.h"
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
  bool unfold = false;
  StoreOption store;
  Output output;

  void declare(Options& options) {
    kernel.declare(options);
    options.flag("--lines", "Add the instructions, spills and live registers of each source line, and the loops",
                 lines);
    options.flag("--unfold", "As --lines, but inlined code counts for its own lines, in libraries too", unfold);
    options.flag("--code", "Add the PTX and SASS under the source lines that they came from", code);
    store.declare(options);
    output.declare(options, {"text", "json", "markdown", "csv"});
  }

  ExitCode run() {
    Assessment assessment = store.assess(kernel.run);
    lines = lines || unfold || output.format == "csv";
    if (!lines && !code && kernel.narrowToTemplate(assessment)) {
      output.write(output.format == "json" ? kernelsJson(assessment, {})
                                           : instantiationsText(assessment, output.terminal()));
      return ExitCode::done;
    }
    assessment = kernel.choose(std::move(assessment));
    std::vector<Listing> listings;
    if (lines || code) {
      if (namesReportFile(kernel.run))
        throw Error("a JSON report holds no code; name a run in the database");
      catchInterrupts();
      for (const KernelResult& result : assessment.kernels)
        listings.push_back(listKernel(store.engine().store(), *assessment.run, result, unfold));
    }
    for (const Listing& listing : listings)
      if (output.format == "csv" && listing.sass_note)
        throw Error("the loops are not known: {}", *listing.sass_note);
    output.write(output.format == "json"  ? kernelsJson(assessment, listings)
                 : output.format == "csv" ? loopsCsv(assessment.kernels, listings)
                                          : kernelText(assessment, listings, code, output.terminal()));
    return ExitCode::done;
  }
};

const Subcommand<Show> show_command("show",
                                    "Print one kernel in depth, or a template's instantiations side by side");

} // namespace
} // namespace culens

#include "analyzer/report/json/json_report.h"
#include "analyzer/report/text/run_text.h"
#include "cli/output.h"
#include "cli/shared_options.h"

namespace culens {
namespace {

struct Runs {
  StoreOption store;
  Output output;

  void declare(Options& options) {
    store.declare(options);
    output.declare(options);
  }

  ExitCode run() {
    const std::vector<RunSummary> runs = store.engine().store().listRuns();
    output.write(output.format == "json" ? runsJson(runs) : runsText(runs, output.terminal()));
    return ExitCode::done;
  }
};

const Subcommand<Runs> runs_command("runs", "List the stored runs");

} // namespace
} // namespace culens

#include "analyzer/query/build_cost.h"
#include "analyzer/report/json/json_report.h"
#include "analyzer/report/text/build_text.h"
#include "analyzer/support/error.h"
#include "cli/run_view.h"
#include "cli/shared_options.h"

namespace culens {
namespace {

constexpr std::size_t usual_cost_rows = 10;

struct Report {
  std::string name = "latest";
  bool build = false;
  Figure memory_bytes;
  StoreOption store;
  RunView view;

  void declare(Options& options) {
    options.text(run_argument, name);
    declareArchs(options, "Show only these architectures", view.filter.archs);
    options.flag("--build", "Show what the compile cost, not the kernels", build);
    options.size(
        {"--memory", "SIZE", "With --build, the memory to state a safe -j for; by default what is free here"},
        memory_bytes);
    store.declare(options);
    view.declare(options);
  }

  ExitCode run() {
    if (build && view.output.format != "trace")
      printCost();
    else
      view.print(store.assess(name));
    return ExitCode::done;
  }

  void printCost() {
    if (view.output.format == "csv")
      throw Error("--build has no CSV; use --format json, or query the database's views");
    const Assessment assessment = store.assessWithCosts(name);
    const BuildCost cost = summarizeBuild(assessment, capacityFor({}, memory_bytes).memory_bytes);
    const RunInfo& info = assessment.run->info;
    view.output.write(view.output.format == "json"
                          ? buildCostJson(info, cost)
                          : buildCostText(info, cost, ShortNameIndex(assessment.kernels),
                                          view.rowLimit(usual_cost_rows), view.output.terminal()));
  }
};

const Subcommand<Report> report_command("report", "Print a stored run, or what it cost to compile");

} // namespace
} // namespace culens

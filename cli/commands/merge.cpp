#include "analyzer/analysis/upkeep.h"
#include "analyzer/report/json/json_report.h"
#include "analyzer/report/text/run_text.h"
#include "analyzer/support/text.h"
#include "cli/command_line.h"
#include "cli/interrupt.h"
#include "cli/output.h"
#include "cli/shared_options.h"

namespace culens {
namespace {

struct Merge {
  std::vector<fs::path> files;
  StoreOption store;
  Output output;

  void declare(Options& options) {
    options.texts({"DB", "", "The shards' or other machines' databases", true}, files);
    store.declare(options);
    output.declare(options);
  }

  ExitCode run() {
    const std::vector<RunSummary> runs = mergeDatabases(store.engine(), files, catchInterrupts());
    for (const auto& [run, counts] : runs)
      if (run.shard)
        tell(fmt::format("run {} is incomplete; so far it has shard {}", run.id, *run.shard));
    output.write(output.format == "json" ? runsJson(runs) : runsText(runs, output.terminal()));
    return ExitCode::done;
  }
};

const Subcommand<Merge> merge_command("merge", "Join shards into one run, or histories into one database");

} // namespace
} // namespace culens

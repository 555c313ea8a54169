#include "analyzer/report/json/baseline_file.h"
#include "analyzer/stored/comparing.h"
#include "analyzer/support/error.h"
#include "cli/output.h"
#include "cli/shared_options.h"

#include <algorithm>

namespace culens {
namespace {

struct Baseline {
  std::string name = "latest";
  StoreOption store;
  Output output;

  void declare(Options& options) {
    options.text(run_argument, name);
    store.declare(options);
    output.declare(options, {"json"});
  }

  ExitCode run() {
    auto assessed = std::make_shared<const Assessment>(store.assess(name));
    // With today's launches, an earlier run's file would hide the change that was made to them since.
    if (const Project& project = store.engine().project(); name != "latest")
      assessed = withItsOwnLaunches(assessed, project, project.settings_text.value_or(""));
    const Assessment& assessment = *assessed;
    const Run& run = *assessment.run;
    const auto failed =
        std::ranges::find_if(run.units, [](const Unit& unit) { return unit.facts->outcome.status != Status::ok; });
    // All that is missing would later pass as new.
    if (failed != run.units.end())
      throw Error("run {} makes no baseline, as {} did not compile", run.info.id, failed->name.display());
    if (!run.info.complete || run.info.shard || assessment.filtered || assessment.kernels.empty())
      throw Error("run {} makes no baseline, as it {}", run.info.id,
                  assessment.kernels.empty() ? "has no kernel" : "is incomplete");
    output.write(baselineJson(assessment));
    return ExitCode::done;
  }
};

const Subcommand<Baseline> baseline_command("baseline",
                                            "Write a run as a compact file to commit and check against");

} // namespace
} // namespace culens

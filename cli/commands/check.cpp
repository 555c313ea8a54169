#include "analyzer/stored/circumstances.h"
#include "analyzer/stored/comparing.h"
#include "analyzer/support/error.h"
#include "analyzer/support/text.h"
#include "cli/comparison_view.h"
#include "cli/interrupt.h"

namespace culens {
namespace {

struct CheckCommand {
  std::string head = "latest";
  OptionalText baseline;
  bool no_baseline = false;
  StoreOption store;
  ComparisonView view;

  void declare(Options& options) {
    options.text(run_argument, head);
    options.text(
        {"--baseline", "RUN", "What to compare with; by default that of culens.toml, or culens-baseline.json"},
        baseline);
    options.flag("--no-baseline", "Apply only what needs none: budgets, failed units and error findings",
                 no_baseline);
    store.declare(options);
    view.declare(options);
  }

  ExitCode run() {
    if (baseline && no_baseline)
      throw Error("--baseline and --no-baseline contradict each other");
    const ComparedRuns runs = readBoth(store, no_baseline ? OptionalText() : chooseBaseline(), head);
    Engine& engine = store.engine();
    catchInterrupts();
    Comparison comparison = runs.withChoices(compareRuns(engine, runs.base, runs.head));
    comparison.circumstances = circumstancesOf(comparison, engine.project(), head == "latest");
    const Verdict verdict = judgeByPolicy(engine, comparison, !no_baseline);
    view.print(engine, comparison, verdict);
    return verdict.passes() ? ExitCode::done : ExitCode::users_fault;
  }

  std::string chooseBaseline() {
    if (baseline)
      return *baseline;
    const Project& project = store.engine().project();
    const OptionalText configured = policyOf(project).baseline;
    const std::string name = configured.value_or(baseline_file_name);
    const fs::path file = fs::proximate(project.root / name);
    if (!configured && !isFile(file))
      throw Error("there is no baseline; name one with --baseline, or write one with `culens baseline -o {}`",
                  quoteCommand({file.string()}));
    return namesReportFile(name) || namesReportFile(file) ? file.string() : name;
  }
};

const Subcommand<CheckCommand> check_command("check", "Compare a run with a baseline, and fail on a regression");

} // namespace
} // namespace culens

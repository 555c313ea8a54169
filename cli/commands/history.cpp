#include "analyzer/analysis/history.h"

#include "analyzer/compare/compare.h"
#include "analyzer/query/kernel_pattern.h"
#include "analyzer/report/ci/history_report.h"
#include "analyzer/stored/comparing.h"
#include "analyzer/support/text.h"
#include "cli/comparison_view.h"
#include "cli/interrupt.h"
#include "cli/progress_bar.h"

#include <fmt/format.h>

#include <algorithm>

namespace culens {
namespace {

constexpr std::size_t usual_rows = 5;

std::int64_t failedUnits(const Assessment& assessment) {
  return std::ranges::count_if(assessment.run->units,
                               [](const Unit& unit) { return unit.facts->outcome.status != Status::ok; });
}

struct History {
  HistoryRequest request;
  std::vector<std::string> archs;
  OptionalText kernel;
  bool all = false;
  StoreOption store;
  Output output;
  std::shared_ptr<const Assessment> previous;
  std::vector<std::string> entries;
  bool kernel_seen = false;

  void declare(Options& options) {
    options.text({"REVISION_RANGE", "", "The commits, as in v1.0..main or HEAD~20..", true}, request.range);
    AnalyzeRequest& analysis = request.analysis;
    declareUnitQuery(options, analysis.units);
    declareArchs(options, "Targets in place of each command's own, as in sm_80,sm_90", archs);
    declareJobLimits(options, analysis.jobs, analysis.options.timeout_seconds);
    options.size({"--memory", "SIZE", "Memory for the compilers; by default what is free"}, analysis.memory_bytes);
    options.flag("--device-only", "Leave out the host steps", analysis.options.device_only);
    options.integer({"-n,--max-count", "N", "Only so many of the newest commits"}, 1, INT32_MAX,
                    request.max_count);
    options.texts({"--touching", "PATH", "Only commits that change this file or folder"}, request.touching);
    options.text({"--configure", "COMMAND",
                  "Run in each checkout to make its own compile database, as in 'cmake -B build'"},
                 request.configure);
    options.flag("--again", "Analyze a commit even if it has a run", request.again);
    options.text({"--kernel", "PATTERN", "Show only the changes to kernels of this name"}, kernel);
    options.flag("--all", "Show all changes of each commit", all);
    store.declare(options);
    output.declare(options);
  }

  ExitCode run() {
    request.analysis.options.archs = parseArchs(archs);
    request.analysis.on_note = tell;
    // A bar for each commit that is compiled, gone before the commit is printed.
    std::optional<ProgressBar> bar;
    request.analysis.on_progress = [&](const Progress& progress) {
      (bar ? *bar : bar.emplace("unit")).listener()(progress);
    };
    recordHistory(store.engine(), request, catchInterrupts(), [&](const PastRun& past) {
      bar.reset();
      add(past);
    });
    if (wasInterrupted())
      return ExitCode::cannot_work;
    if (kernel && !kernel_seen)
      tell(fmt::format("none of these commits has a kernel '{}'", *kernel));
    if (output.format == "json")
      output.write(historyJson(entries));
    else if (output.file)
      output.write(join(entries, ""));
    return ExitCode::done;
  }

  void add(const PastRun& past) {
    const auto current = std::make_shared<const Assessment>(store.engine().assessRun(past.run));
    kernel_seen = kernel_seen || (kernel && !findKernels(current->kernels, *kernel).empty());
    std::optional<Comparison> comparison;
    if (previous)
      comparison = compareRuns(store.engine(), previous, current);
    if (comparison && kernel)
      narrowToKernel(*comparison, *kernel);
    HistoryEntry entry{current->run->info, past.commit.subject, past.recorded_before, failedUnits(*current),
                       comparison ? &*comparison : nullptr};
    entry.run.started_at = past.commit.date;
    // A commit that does not compile must not hide what it and the next one changed together.
    if (!previous || entry.failed_units <= failedUnits(*previous))
      previous = current;
    entries.push_back(output.format == "json"
                          ? historyEntryJson(entry)
                          : historyEntryText(entry, all ? SIZE_MAX : usual_rows, output.terminal()));
    if (output.format == "text" && !output.file)
      output.write(entries.back());
  }
};

const Subcommand<History> history_command("history", "Analyze past commits, and show what each changed");

} // namespace
} // namespace culens

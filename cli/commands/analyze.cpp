#include <fmt/format.h>

#include <algorithm>

#include "analyzer/support/error.h"
#include "analyzer/support/text.h"
#include "cli/interrupt.h"
#include "cli/progress_bar.h"
#include "cli/run_view.h"
#include "cli/shared_options.h"

namespace culens {
namespace {

Shard parseShard(const std::string& word) {
  constexpr int max_shards = 10'000;
  const std::vector<std::string_view> parts = split(word, '/');
  const Figure index = parseInteger(parts.front());
  const Figure count = parseInteger(parts.back());
  if (parts.size() != 2 || index < 1 || index > count || count > max_shards)
    throw Error("has to be I/N, where I counts from 1 to N and N is at most {}, not '{}'", max_shards, word);
  return {static_cast<int>(index.value_or(1)), static_cast<int>(count.value_or(1))};
}

struct Analyze {
  AnalyzeRequest request;
  std::vector<std::string> archs;
  OptionalText kernel;
  bool no_cache = false;
  std::optional<fs::path> shard_history;
  StoreOption store;
  RunView view;

  void declare(Options& options) {
    declareUnitQuery(options, request.units);
    declareArchs(options, "Targets in place of each command's own, as in sm_80,sm_90", archs);
    declareJobLimits(options, request.jobs, request.options.timeout_seconds);
    options.size({"--memory", "SIZE", "Memory for the compilers; by default what is free"}, request.memory_bytes);
    options.text({"--label", "NAME", "A name for the run"}, request.label);
    options.text({"--kernel", "PATTERN", "Compile only kernels of this name, and record nothing; * is any text"},
                 kernel);
    options.flag("--device-only", "Leave out the host steps", request.options.device_only);
    options.flag("--figures-only", "Leave out line information, launches and the findings that need them",
                 request.options.figures_only);
    options.flag("--no-cache", "Compile everything again", no_cache);
    options.flag("--trace", "Record which headers and templates cost the most time", request.options.trace);
    options.custom({"--shard", "I/N", "Do only this part of the work; `culens merge` joins the parts"},
                   [this](const std::string& word) { request.shard = parseShard(word); });
    options.text({"--shard-history", "DB", "Balance the shards by the times in this database"}, shard_history);
    store.declare(options);
    view.declare(options);
  }

  ExitCode run() {
    request.options.archs = parseArchs(archs);
    request.options.use_cache = !no_cache;
    request.on_note = tell;
    if (request.shard)
      request.shard->history = shard_history;
    else if (shard_history)
      throw Error("--shard-history needs --shard");
    if (kernel && (request.label || request.options.trace || request.shard))
      throw Error("--kernel records no run, so --label, --trace and --shard have no use with it");
    const std::optional<Assessment> result = kernel ? preview() : analyze();
    if (!result)
      return ExitCode::cannot_work;
    const Assessment& assessment = *result;
    view.print(assessment);
    const bool compiled = std::ranges::all_of(
        assessment.run->units, [](const Unit& unit) { return unit.facts->outcome.status == Status::ok; });
    return compiled ? ExitCode::done : ExitCode::users_fault;
  }

  /// Both give nothing if they are interrupted.
  std::optional<Assessment> preview() {
    ProgressBar bar("unit");
    request.on_progress = bar.listener();
    Assessment assessment = store.engine().previewKernels(request, kernel.value_or(""), catchInterrupts());
    return wasInterrupted() ? std::nullopt : std::optional(std::move(assessment));
  }

  std::optional<Assessment> analyze() {
    const std::int64_t id = record();
    if (!wasInterrupted())
      return store.engine().assessRun(id);
    tell(fmt::format("stopped; run {} is incomplete, and the next analysis reuses its work", id));
    return std::nullopt;
  }

  std::int64_t record() {
    ProgressBar bar("unit");
    request.on_progress = bar.listener();
    return store.engine().analyze(request, catchInterrupts());
  }
};

const Subcommand<Analyze> analyze_command("analyze", "Compile, record a run and print it");

} // namespace
} // namespace culens

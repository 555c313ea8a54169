#include "analyzer/analysis/analysis.h"

#include "analyzer/analysis/device_link.h"
#include "analyzer/analysis/unit_job.h"
#include "analyzer/git/git.h"
#include "analyzer/project/project.h"
#include "analyzer/project/settings_file.h"
#include "analyzer/store/prune.h"
#include "analyzer/store/run_claim.h"
#include "analyzer/stored/predicting.h"
#include "analyzer/support/error.h"
#include "analyzer/support/machine.h"
#include "analyzer/support/text.h"
#include "analyzer/support/version.h"
#include "analyzer/toolchain/driver.h"

#include <algorithm>

namespace culens {
namespace {

class ProgressMeter {
public:
  ProgressMeter(std::size_t units, const ProgressListener& listener)
      : listener_(listener), progress_{static_cast<int>(units)} {}

  UnitJob::Listener listen(std::function<void(UnitRecord)> on_end) {
    return {[this](double estimated_ms) { update([&] { total_ms_ += estimated_ms; }); },
            [this](const std::string& activity) { update([&] { progress_.activity = activity; }); },
            [this](double estimated_ms) { update([&] { done_ms_ += estimated_ms; }); },
            [this, on_end = std::move(on_end)](UnitRecord record) {
              on_end(std::move(record));
              update([&] { ++progress_.finished_units; });
            }};
  }

private:
  void update(const std::function<void()>& change) {
    const std::scoped_lock lock(mutex_);
    change();
    progress_.fraction = total_ms_ > 0 ? std::min(done_ms_ / total_ms_, 1.0) : 0;
    if (listener_)
      listener_(progress_);
  }

  const ProgressListener& listener_;
  std::mutex mutex_;
  Progress progress_;
  double total_ms_ = 0;
  double done_ms_ = 0;
};

/// Equal for the shards of one analysis, wherever their checkouts are.
Digest batchOf(CompileContext& context, const RunInfo& info, const std::vector<UnitRequest>& units,
               const std::vector<int>& shards) {
  std::set<std::pair<UnitName, int>> assignment;
  for (std::size_t index = 0; index < units.size(); ++index)
    assignment.emplace(units[index].name, shards[index]);
  KeyBuilder key;
  key.add("commit", info.commit.value_or("")).add("label", info.label.value_or(""));
  key.add("scope", fmt::format("{} {}", context.options.device_only, context.options.figures_only));
  // The jobs of a CI matrix share the commit, and differ in this.
  const fs::path compiler = units.front().command.compiler;
  key.add("compiler", &driverOf(compiler) == &nvccDriver() ? context.toolkitVersionOf(compiler).value_or("")
                                                           : compiler.filename().string());
  for (const Arch& arch : context.options.archs)
    key.add("arch", arch.name());
  for (const auto& [name, shard] : assignment)
    key.add(name.display(), std::to_string(shard));
  return key.finish();
}

/// Why nvcc would not even plan the unit, if that is how it failed.
OptionalText refusalOf(const Unit& unit) {
  const UnitFacts& facts = *unit.facts;
  const Diagnostic* error = firstError(facts.diagnostics);
  if (facts.outcome.status != Status::failed || facts.outcome.fallback || error == nullptr ||
      facts.steps.size() > 1 || !facts.targets.empty())
    return std::nullopt;
  const std::string remedy =
      contains(error->message, "gpu architecture")
          ? fmt::format("`{} --list-gpu-code` lists those that it has", facts.outcome.compiler)
          : "check the command and its flags";
  const std::vector<std::string_view> detail = splitLines(error->detail);
  return fmt::format("cannot compile {}: {}{}; {}", unit.name.display(), error->message,
                     detail.empty() ? "" : fmt::format(" ({})", trim(detail.front())), remedy);
}

} // namespace

std::int64_t runAnalysis(Store& store, CompileContext& context, const std::vector<UnitRequest>& units,
                         const RunInfo& info, const std::string& settings_text, Capacity capacity,
                         const ProgressListener& on_progress, const std::vector<int>& shards, int own_shard) {
  const FileLock in_use = lockAgainstPruning(store);
  std::vector<UnitName> names;
  std::ranges::transform(units, std::back_inserter(names), &UnitRequest::name);
  const OpenRun run = store.beginRun(info, settings_text, names,
                                     shards.empty() ? OptionalText() : batchOf(context, info, units, shards));
  const RunClaim claim(store.database().file(), run.id);
  std::vector<std::size_t> own;
  for (std::size_t index = 0; index < units.size(); ++index)
    if (shards.empty() || shards[index] == own_shard)
      own.push_back(index);

  const Settings settings = parseSettings(settings_text, settings_file_name);
  Scheduler scheduler(capacity);
  ProgressMeter meter(own.size(), on_progress);
  std::deque<UnitJob> jobs;
  std::vector<OptionalText> refusals(units.size());
  for (const std::size_t index : own)
    jobs.emplace_back(context, units[index], meter.listen([&, index](UnitRecord record) {
          record.slot = run.slots[index];
          refusals[index] = record.unit ? refusalOf(*record.unit) : std::nullopt;
          store.recordUnit(record);
        }))
        .schedule(scheduler);
  // Many units keep all cores busy anyway, and their listings would have to wait in memory.
  for (UnitJob& job : jobs)
    job.lists_early = settings.predictions != PredictionScope::none && !context.options.figures_only &&
                      std::cmp_less_equal(own.size(), capacity.jobs);
  scheduler.run([&] { context.cancellation.request(); });

  if (!own.empty() && std::ranges::all_of(own, [&](std::size_t index) { return refusals[index].has_value(); })) {
    store.discardRun(run.id);
    throw Error("{}", refusals[own.front()].value_or(""));
  }
  if (!context.cancellation.requested())
    linkRun(store, context, run.id, settings, capacity);
  if (!context.cancellation.requested())
    predictRun(store, context, run.id, settings, capacity, on_progress);
  store.finishRun(run.id, context.elapsedMs(), context.cancellation.requested());
  return run.id;
}

RunInfo describeRun(const fs::path& root) {
  RunInfo info{.started_at = timestampNow(),
               .root = root,
               .machine = hostName(),
               .processor = processorName(),
               .culens_version = culensVersion()};
  describeCheckout(root, info);
  return info;
}

} // namespace culens

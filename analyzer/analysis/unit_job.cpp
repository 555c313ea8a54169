#include "analyzer/analysis/unit_job.h"

#include "analyzer/compile/recipe.h"
#include "analyzer/compile/step_runner.h"
#include "analyzer/compile/unit_cache.h"
#include "analyzer/extract/harvest.h"
#include "analyzer/extract/source_facts.h"
#include "analyzer/support/error.h"
#include "analyzer/support/text.h"

#include <algorithm>
#include <numeric>

namespace culens {
namespace {

constexpr double first = std::numeric_limits<double>::infinity();
constexpr std::int64_t mebibyte = 1 << 20;

/// For a file with no history. Only the proportions matter.
PastCost typicalCost(Phase phase) {
  switch (phase) {
  case Phase::preprocess:
  case Phase::fatbinary: return {200, 64 * mebibyte};
  case Phase::cicc:
  case Phase::clang:
  case Phase::nvcc: return {2000, 1024 * mebibyte};
  default: return {1000, 512 * mebibyte};
  }
}

} // namespace

double estimateMs(const PastCosts& past, const fs::path& file) {
  double total = 0;
  for (const auto& entry : past)
    total += entry.second.wall_ms;
  std::error_code error;
  const std::uintmax_t bytes = fs::file_size(file, error);
  return past.empty() ? 5000 + (error ? 0 : static_cast<double>(bytes) / 2) : total;
}

void UnitJob::schedule(Scheduler& scheduler) {
  scheduler.add({[this, &scheduler] { lookUp(scheduler); }, {first, 0}});
}

UnitRecord UnitJob::newRecord(Unit unit) const {
  Blob recipe = packBlob(Recipe{request_.command, context_.options.archs}.serialize());
  return {.unit = std::move(unit), .recipe = recipe.digest, .blobs = {std::move(recipe)}};
}

void UnitJob::lookUp(Scheduler& scheduler) {
  Invocation invocation;
  try {
    invocation = makeInvocation(request_.command, {context_.options.archs, !context_.options.figures_only});
  } catch (const Error& failure) {
    const Diagnostic refusal{.severity = Severity::error, .phase = Phase::nvcc, .message = failure.what()};
    listener_.on_end(newRecord(
        {.name = request_.name,
         .facts = UnitFacts{.outcome = {Status::failed, request_.command.compiler}, .diagnostics = {refusal}}}));
    return;
  }
  settings_ = settingsManifest(context_, request_.name, invocation);
  const CacheLookup lookup = lookUpUnit(context_, request_.name, settings_);
  if (lookup.result) {
    UnitRecord record = newRecord({.name = request_.name, .cached = true});
    record.cached_result = lookup.result;
    listener_.on_end(std::move(record));
    return;
  }
  reason_ = lookup.reason;
  past_ = context_.store.pastCosts(request_.name.file);
  estimated_ms_ = estimateMs(past_, request_.command.file);
  listener_.on_cache_miss(estimated_ms_);
  // Longest unit first. A unit's steps keep its place, so that few units are open, and on disk, at a time.
  // None is opened while others wait for Clang, as they do when all their steps come from the cache.
  scheduler.add({.run = [this, &scheduler, invocation] { scheduleSteps(scheduler, invocation); },
                 .urgency = {estimated_ms_, -first},
                 .in_process = true});
}

PastCost UnitJob::expectedCost(const PlannedStep& step) const {
  const auto past = past_.find({step.phase, step.arch});
  return past != past_.end() ? past->second : typicalCost(step.phase);
}

void UnitJob::scheduleSteps(Scheduler& scheduler, Invocation invocation) {
  if (context_.cancellation.requested()) {
    listener_.on_end({});
    return;
  }
  workspace_ = std::make_unique<Workspace>(context_, std::move(invocation));
  const std::vector<PlannedStep> steps =
      workspace_->refused() ? std::vector<PlannedStep>() : workspace_->plan.steps;
  const bool whole = workspace_->plan.not_understood.has_value();

  // Within a unit, the step with the longest chain behind it goes first.
  std::vector<double> chain_ms(steps.size());
  double total_ms = 0;
  for (std::size_t index = steps.size(); index-- > 0;) {
    chain_ms[index] += expectedCost(steps[index]).wall_ms;
    total_ms += expectedCost(steps[index]).wall_ms;
    for (const int earlier : steps[index].after)
      chain_ms[static_cast<std::size_t>(earlier)] =
          std::max(chain_ms[static_cast<std::size_t>(earlier)], chain_ms[index]);
  }

  std::vector<Scheduler::TaskId> tasks;
  for (const PlannedStep& step : steps) {
    const PastCost cost = expectedCost(step);
    const auto run =
        [this, whole, index = static_cast<int>(tasks.size()), share = estimated_ms_ * cost.wall_ms / total_ms,
         activity = fmt::format("{} {} {}", request_.name.display(), nameOf(step.phase), step.arch.value_or(""))] {
          listener_.on_step_start(activity);
          whole ? runWhole(*workspace_) : runStep(*workspace_, index);
          listener_.on_step_end(share);
        };
    std::vector<Scheduler::TaskId> after;
    after.reserve(step.after.size());
    for (const int earlier : step.after)
      after.push_back(tasks[static_cast<std::size_t>(earlier)]);
    tasks.push_back(
        scheduler.add({run, {estimated_ms_, chain_ms[tasks.size()]}, cost.peak_rss_bytes.value_or(0)}, after));
  }
  if (workspace_->plan.firstStep(Phase::preprocess) != nullptr && !context_.options.figures_only)
    tasks.push_back(scheduler.add({.run = [this] { source_ = indexUnit(*workspace_); },
                                   .urgency = {estimated_ms_, total_ms / 4},
                                   .in_process = true}));
  scheduler.add({.run = [this] { finish(); }, .urgency = {first, 0}, .in_process = true}, tasks);
}

void UnitJob::finish() {
  const std::unique_ptr<Workspace> workspace = std::move(workspace_);
  UnitRecord record;
  if (!context_.cancellation.requested()) {
    Unit unit{.name = request_.name, .reason = reason_};
    UnitFiles files(*workspace);
    harvest(*workspace, files, unit);
    if (const auto source = std::exchange(source_, std::nullopt))
      addSourceFacts(*source, files, unit.facts.edit());
    else if (workspace->invocation.driver == Driver::nvcc || workspace->invocation.driver == Driver::clang)
      unit.facts.edit().outcome.source_note = source_not_read;
    const bool cacheable = unit.facts->outcome.status == Status::ok && !unit.facts->outcome.fallback &&
                           workspace->invocation.driver != Driver::nvrtc;
    record = newRecord(std::move(unit));
    if (cacheable)
      record.cache_entry = cacheEntryOf(settings_, *workspace, files);
  }
  // Asked again: the harvest starts nvdisasm, and is incomplete if that was stopped.
  if (context_.cancellation.requested())
    record = {};
  for (const StepResult& result : workspace->results)
    if (result.cache_entry)
      record.steps.push_back(*result.cache_entry);
  std::ranges::move(workspace->takeBlobs(), std::back_inserter(record.blobs));
  listener_.on_end(std::move(record));
}

} // namespace culens

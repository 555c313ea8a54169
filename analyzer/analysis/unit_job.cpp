#include "analyzer/analysis/unit_job.h"

#include "analyzer/analysis/early_listing.h"
#include "analyzer/compile/recipe.h"
#include "analyzer/compile/step_scheduling.h"
#include "analyzer/compile/unit_cache.h"
#include "analyzer/extract/harvest.h"
#include "analyzer/extract/source_facts.h"
#include "analyzer/extract/target_reader.h"
#include "analyzer/support/error.h"
#include "analyzer/support/text.h"

#include <algorithm>
#include <limits>

namespace culens {
namespace {

constexpr double first = std::numeric_limits<double>::infinity();
constexpr int max_attempts = 3;

} // namespace

double estimateMs(const PastCosts& past, const fs::path& file) {
  double total = 0;
  for (const auto& entry : past)
    total += entry.second.wall_ms;
  std::error_code error;
  const std::uintmax_t bytes = fs::file_size(file, error);
  return past.empty() ? 5000 + (error ? 0 : static_cast<double>(bytes) / 2) : total;
}

void readUnit(Compilation& compilation, UnitFiles& files, const std::optional<SourceIndex>& source, Unit& unit) {
  if (source)
    files.addRead(compilation, source->files);
  harvest(compilation, files, unit);
  if (source)
    addSourceFacts(*source, files, unit.facts.edit());
  else if (compilation.traits().has_host_code)
    unit.facts.edit().outcome.source_note = source_not_read;
}

void disownEditedFiles(const std::set<std::string>& edited, UnitFacts& facts) {
  std::erase_if(facts.sources, [&](const SourceFile& source) { return edited.contains(source.file); });
  std::erase_if(facts.suppressions, [&](const Suppression& comment) { return edited.contains(comment.file); });
  for (const std::string& file : edited)
    facts.diagnostics.push_back({.severity = Severity::warning,
                                 .phase = Phase::preprocess,
                                 .file = file,
                                 .message =
                                     "this file changed while it was compiled, so the figures may be those of "
                                     "its earlier text; analyze it again"});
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
  if (const auto& built = context_.options.built)
    if (const auto found = built->records.find(builtManifest(settings_).key()); found != built->records.end()) {
      listener_.on_end(found->second);
      return;
    }
  const CacheLookup lookup = lookUpUnit(context_, request_.name, settings_);
  if (lookup.result) {
    UnitRecord record = newRecord({.name = request_.name, .cached = true});
    record.cached_result = lookup.result;
    listener_.on_end(std::move(record));
    return;
  }
  reason_ = lookup.reason;
  if (context_.cache != nullptr)
    past_ = context_.cache->pastCosts(request_.name.file);
  estimated_ms_ = estimateMs(past_, request_.command.file);
  listener_.on_cache_miss(estimated_ms_);
  // Longest unit first. A unit's steps keep its place, so that few units are open, and on disk, at a time.
  // None is opened while others wait for Clang, as they do when all their steps come from the cache.
  scheduler.add({.run = [this, &scheduler, invocation] { open(scheduler, invocation); },
                 .urgency = {estimated_ms_, -first},
                 .in_process = true});
}

void UnitJob::open(Scheduler& scheduler, Invocation invocation) {
  if (context_.cancellation.requested()) {
    listener_.on_end({});
    return;
  }
  compilation_ = std::make_unique<Compilation>(context_, std::move(invocation));
  const auto on_start = [this](const PlannedStep& step) {
    listener_.on_step_start(
        fmt::format("{} {} {}", request_.name.display(), nameOf(step.phase), step.arch.value_or("")));
  };
  const auto on_end = [this](double share) { listener_.on_step_end(estimated_ms_ * share); };
  // The plan is read before any step starts: a whole run of nvcc adds to it.
  const bool reads_source =
      compilation_->plan.firstStep(Phase::preprocess) != nullptr && !context_.options.figures_only;
  const double total_ms = expectedMs(compilation_->plan, past_);
  std::vector<Scheduler::TaskId> tasks =
      scheduleSteps(*compilation_, scheduler, {past_, estimated_ms_, on_start, on_end});
  if (const auto listing = lists_early ? scheduleListing(*compilation_, scheduler, tasks) : std::nullopt)
    tasks.push_back(*listing);
  if (reads_source)
    tasks.push_back(scheduler.add({.run = [this] { source_ = indexUnit(*compilation_); },
                                   .urgency = {estimated_ms_, total_ms / 4},
                                   .in_process = true}));
  scheduler.add({.run = [this, &scheduler] { finish(scheduler); }, .urgency = {first, 0}, .in_process = true},
                tasks);
}

void UnitJob::finish(Scheduler& scheduler) {
  const std::unique_ptr<Compilation> compilation = std::move(compilation_);
  UnitRecord record;
  if (!context_.cancellation.requested()) {
    Unit unit{.name = request_.name, .reason = reason_};
    UnitFiles files(*compilation);
    readUnit(*compilation, files, std::exchange(source_, std::nullopt), unit);
    // Asked after the sources were read, so that no edit falls between the two.
    const std::set<std::string> edited = editedFiles(*compilation, files, seen_sources_);
    if (!edited.empty() && ++attempts_ < max_attempts) {
      reason_ = *edited.begin() + " changed while it was compiled";
      open(scheduler, compilation->invocation);
      return;
    }
    disownEditedFiles(edited, unit.facts.edit());
    const bool cacheable = unit.facts->outcome.status == Status::ok && !disassemblyFailed(*unit.facts);
    record = newRecord(std::move(unit));
    if (cacheable)
      record.cache_entry = cacheEntryOf(settings_, *compilation, files);
  }
  // Asked again: the harvest starts nvdisasm, and is incomplete if that was stopped.
  if (context_.cancellation.requested())
    record = {};
  UnitRecord left = compilation->takeRecord();
  record.steps = std::move(left.steps);
  std::ranges::move(left.blobs, std::back_inserter(record.blobs));
  listener_.on_end(std::move(record));
}

} // namespace culens

#include "analyzer/stored/run_catalog.h"

#include <algorithm>

namespace culens {
namespace {

std::pair<std::string_view, std::int64_t> placeInHistory(const CatalogEntry* run) {
  const RunInfo& info = run->info();
  return {run->commit && info.dirty != true ? run->commit->committed_at : info.started_at, info.id};
}

} // namespace

RunCatalog::RunCatalog(std::vector<CatalogEntry> entries, std::shared_ptr<Revisions> revisions)
    : runs(std::move(entries)), revisions_(std::move(revisions)) {
  std::ranges::transform(runs, std::back_inserter(summaries_), &CatalogEntry::summary);
  const std::vector<std::int64_t> whole = runsForTrend(summaries_, {});
  for (CatalogEntry& run : runs)
    run.partial = run.info().complete && run.info().kind != RunKind::inspection &&
                  std::ranges::count(whole, run.info().id) == 0;
}

const CatalogEntry* RunCatalog::find(std::int64_t run) const {
  const auto found = std::ranges::find(runs, run, [](const CatalogEntry& entry) { return entry.info().id; });
  return found != runs.end() ? &*found : nullptr;
}

RunChoice RunCatalog::named(const std::string& name, const CatalogEntry* head) const {
  return chooseRun(summaries_, name, head != nullptr ? &head->info() : nullptr, *revisions_);
}

std::optional<RunChoice> RunCatalog::baseOf(const CatalogEntry& run) const {
  const std::scoped_lock lock(bases_mutex_);
  if (!bases_.contains(run.info().id))
    bases_.emplace(run.info().id, chooseBase(summaries_, run.info(), *revisions_));
  return bases_.at(run.info().id);
}

std::vector<const CatalogEntry*> RunCatalog::inHistoryOrder() const {
  std::vector<const CatalogEntry*> ordered;
  ordered.reserve(runs.size());
  for (const CatalogEntry& run : runs)
    ordered.push_back(&run);
  std::ranges::sort(ordered, {}, placeInHistory);
  return ordered;
}

std::vector<std::int64_t> RunCatalog::trendOf(const CatalogEntry* like, bool over_all_archs) const {
  std::vector<std::int64_t> ids = runsForTrend(summaries_, like != nullptr ? like->info() : RunInfo());
  if (ids.empty() && !runs.empty())
    ids = runsForTrend(summaries_, runs.front().info());
  if (ids.empty() || !over_all_archs)
    return ids;
  std::map<OptionalText, std::vector<std::int64_t>> by_archs;
  for (const std::int64_t id : ids)
    by_archs[find(id)->info().chosen_archs].push_back(id);
  if (like != nullptr && by_archs.contains(like->info().chosen_archs))
    return by_archs.at(like->info().chosen_archs);
  return std::ranges::max_element(by_archs, {}, [](const auto& group) { return group.second.size(); })->second;
}

} // namespace culens

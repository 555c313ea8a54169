#include "analyzer/stored/run_catalog.h"

#include <algorithm>

namespace culens {
namespace {

std::pair<std::string_view, std::int64_t> placeInHistory(const CatalogEntry* run) {
  const RunInfo& info = run->info();
  return {run->commit && info.dirty != true ? run->commit->committed_at : info.started_at, info.id};
}

} // namespace

const CatalogEntry* RunCatalog::find(std::int64_t run) const {
  const auto found = std::ranges::find(runs, run, [](const CatalogEntry& entry) { return entry.info().id; });
  return found != runs.end() ? &*found : nullptr;
}

std::vector<const CatalogEntry*> RunCatalog::inHistoryOrder() const {
  std::vector<const CatalogEntry*> ordered;
  ordered.reserve(runs.size());
  for (const CatalogEntry& run : runs)
    ordered.push_back(&run);
  std::ranges::sort(ordered, {}, placeInHistory);
  return ordered;
}

const CatalogEntry* RunCatalog::previous(const CatalogEntry& run) const {
  const auto rank = [&](const CatalogEntry* other) {
    return std::pair(other->info().branch == run.info().branch, placeInHistory(other));
  };
  const CatalogEntry* best = nullptr;
  for (const CatalogEntry& other : runs)
    if (other.info().complete && placeInHistory(&other) < placeInHistory(&run) &&
        (best == nullptr || rank(&other) > rank(best)))
      best = &other;
  return best;
}

} // namespace culens

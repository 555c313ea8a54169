#include "analyzer/store/run_loader.h"

#include "analyzer/store/facts_table.h"
#include "analyzer/store/rows.h"

namespace culens {

std::shared_ptr<const UnitFacts> RunLoader::inMemory(const Digest& result) {
  const std::scoped_lock lock(mutex_);
  const auto found = facts_.find(result);
  return found != facts_.end() ? found->second.lock() : nullptr;
}

std::shared_ptr<const Run> RunLoader::load(Store& store, std::int64_t id, bool earlier_costs) {
  const auto run = std::make_shared<Run>();
  std::vector<Digest> digests;
  store.database().read([&](SQLite::Database& db) {
    if (auto header =
            query(db, fmt::format("SELECT {}, settings FROM runs WHERE id = ?", columnsOf<RunInfo>()), id);
        !nextRow(header, run->info, run->settings))
      throw Error("run {} has just been removed", id);
    auto units = query(db,
                       "SELECT u.id, r.id, r.digest, u.file, u.variant, u.cached, u.reason FROM units u "
                       "LEFT JOIN results r ON r.id = u.result WHERE u.run = ? ORDER BY u.id",
                       id);
    std::int64_t slot = 0;
    std::int64_t result = 0;
    Digest digest;
    for (Unit unit; nextRow(units, slot, result, digest, unit.name, unit.cached, unit.reason); unit = {}) {
      if (digest.empty()) {
        run->unfinished.push_back(unit.name);
        continue;
      }
      const std::shared_ptr<const UnitFacts> known = inMemory(digest);
      unit.facts = known ? UnitFacts(*known) : loadFacts(db, result);
      unit.samples = unit.cached ? UnitSamples() : loadSamples(db, slot);
      run->units.push_back(std::move(unit));
      digests.push_back(digest);
    }
  });
  for (Unit& unit : run->units)
    if (earlier_costs && unit.cached)
      unit.samples = store.earlierSamples(id, unit.name);

  const std::scoped_lock lock(mutex_);
  std::erase_if(facts_, [](const auto& entry) { return entry.second.expired(); });
  for (std::size_t index = 0; index < digests.size(); ++index)
    facts_[digests[index]] = std::shared_ptr<const UnitFacts>(run, &run->units[index].facts);
  return run;
}

} // namespace culens

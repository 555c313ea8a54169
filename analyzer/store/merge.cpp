#include "analyzer/store/merge.h"

#include "analyzer/store/facts_table.h"
#include "analyzer/store/rows.h"

#include <algorithm>
#include <ranges>

namespace culens {
namespace {

struct Origin {
  std::string uid;
  OptionalText batch;
  OptionalText shard;
};

class RunMerger {
public:
  RunMerger(SQLite::Database& into, SQLite::Database& from, const RunInfo& info)
      : into_(into), from_(from), info_(info) {
    auto select = query(from, "SELECT uid, batch, shard FROM origins WHERE run = ?", info.id);
    for (Origin origin; nextRow(select, origin.uid, origin.batch, origin.shard); origin = {})
      origins_.push_back(origin);
  }

  std::int64_t merge() {
    if (!findRun()) {
      std::string settings;
      auto select = query(from_, "SELECT settings FROM runs WHERE id = ?", info_.id);
      nextRow(select, settings);
      run_ = insertRun(into_, info_, settings);
    }
    for (const Origin& origin : origins_)
      query(into_, "INSERT OR IGNORE INTO origins VALUES (?, ?, ?, ?)", origin.uid, run_, origin.batch,
            origin.shard)
          .exec();
    copyUnits();
    const bool is_shard = std::ranges::any_of(origins_, &OptionalText::has_value, &Origin::shard);
    query(into_, R"(UPDATE runs SET wall_ms = coalesce(max(wall_ms, ?3), wall_ms, ?3), dirty = max(dirty, ?4),
                      complete = (complete OR ?2) AND NOT EXISTS (SELECT 1 FROM units WHERE run = ?1 AND result IS NULL)
                    WHERE id = ?1)",
          run_, is_shard || info_.complete, info_.wall_ms, info_.dirty)
        .exec();
    if (is_shard)
      query(into_, "UPDATE runs SET kind = ? WHERE id = ?", RunKind::merge, run_).exec();
    query(into_, R"(UPDATE runs SET shard = (SELECT group_concat(shard, ', ') FROM
                      (SELECT DISTINCT shard FROM origins WHERE run = ?1 AND NOT complete ORDER BY CAST(shard AS INTEGER)))
                    WHERE id = ?1)",
          run_)
        .exec();
    return run_;
  }

private:
  /// The run that already holds one of these analyses; else, for a shard, the newest incomplete one of its batch.
  bool findRun() {
    for (const Origin& origin : origins_)
      if (auto known = query(into_, "SELECT run FROM origins WHERE uid = ?", origin.uid); nextRow(known, run_))
        return true;
    if (origins_.empty() || !origins_.front().shard)
      return false;
    // A shard can be left without a unit, and the others then make a complete run before it comes.
    const bool is_empty =
        !query(from_, "SELECT 1 FROM units WHERE run = ? AND result IS NOT NULL", info_.id).executeStep();
    auto open = query(into_, R"(SELECT run FROM origins JOIN runs ON id = run WHERE batch = ?1 AND (NOT complete OR
                                  ?2 AND id NOT IN (SELECT run FROM origins WHERE shard = ?3)) ORDER BY run DESC)",
                      origins_.front().batch, is_empty, origins_.front().shard);
    return nextRow(open, run_);
  }

  void copyUnits() {
    auto units = query(
        from_,
        R"(SELECT id, file, variant, result, cached, reason, recipe, output, coalesce(machine, ?), coalesce(jobs, ?),
                  predictions FROM units WHERE run = ? ORDER BY id)",
        info_.machine, info_.jobs, info_.id);
    while (true) {
      std::int64_t own_slot = 0;
      Unit unit;
      Figure result;
      OptionalText recipe;
      OptionalText output;
      std::string machine;
      int jobs = 0;
      OptionalText predictions;
      if (!nextRow(units, own_slot, unit.name, result, unit.cached, unit.reason, recipe, output, machine, jobs,
                   predictions))
        return;
      const auto [slot, held] = slotFor(unit.name);
      if (!result || held == Status::ok)
        continue;
      const UnitFacts facts = loadFacts(from_, *result);
      // A shard that was tried again mends its failures, whichever attempt is merged first.
      if (held && facts.outcome.status != Status::ok)
        continue;
      copyBlob(recipe);
      copyBlob(predictions);
      copyBlob(facts.outcome.fatbin);
      for (const Target& target : facts.targets)
        for (const OptionalText& digest : {target.ptx, target.cubin, target.linked_cubin, target.ir})
          copyBlob(digest);
      for (const SourceFile& source : facts.sources)
        copyBlob(source.text);
      query(into_,
            "UPDATE units SET result = ?, cached = ?, reason = ?, recipe = ?, output = ?, machine = ?, jobs = ?, "
            "predictions = ? WHERE id = ?",
            saveFacts(into_, facts), unit.cached, unit.reason, recipe, output, machine, jobs, predictions, slot)
          .exec();
      saveSamples(into_, slot, loadSamples(from_, own_slot));
    }
  }

  /// With the status of the result that it has already.
  std::pair<std::int64_t, std::optional<Status>> slotFor(const UnitName& name) {
    std::pair<std::int64_t, std::optional<Status>> slot;
    auto select = query(into_, R"(SELECT u.id, r.status FROM units u INDEXED BY units_by_file
      LEFT JOIN results r ON r.id = u.result WHERE run = ? AND file = ? AND variant IS ?)",
                        run_, name);
    if (nextRow(select, slot.first, slot.second))
      return slot;
    query(into_, "INSERT INTO units (run, file, variant) VALUES (?, ?, ?)", run_, name).exec();
    return {into_.getLastInsertRowid(), std::nullopt};
  }

  void copyBlob(const OptionalText& digest) {
    if (!digest || query(into_, "SELECT 1 FROM blobs WHERE digest = ?", digest).executeStep())
      return;
    Blob blob{*digest};
    auto select = query(from_, "SELECT size, data FROM blobs WHERE digest = ?", digest);
    if (nextRow(select, blob.size, blob.compressed))
      insertBlob(into_, blob);
  }

  SQLite::Database& into_;
  SQLite::Database& from_;
  const RunInfo& info_;
  std::vector<Origin> origins_;
  std::int64_t run_ = 0;
};

} // namespace

std::vector<std::int64_t> mergeRuns(Store& into, Store& from) {
  std::vector<RunSummary> runs = from.listRuns();
  std::ranges::reverse(runs);
  std::vector<std::int64_t> ids;
  for (const RunSummary& run : runs)
    from.database().read([&](SQLite::Database& source) {
      into.database().write([&](SQLite::Database& db) { ids.push_back(RunMerger(db, source, run.info).merge()); });
    });
  return ids;
}

} // namespace culens

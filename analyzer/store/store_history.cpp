#include "analyzer/store/facts_table.h"
#include "analyzer/store/rows.h"
#include "analyzer/store/store.h"

namespace culens {

std::int64_t insertRun(SQLite::Database& db, const RunInfo& info, const std::string& settings) {
  auto insert = query(db,
                      fmt::format("INSERT INTO runs ({}, settings) VALUES ({}, ?)", columnsOf<RunInfo>(),
                                  columnsOf<RunInfo>(true)),
                      info, settings);
  insert.bind(1); // The id is SQLite's to give.
  insert.exec();
  return db.getLastInsertRowid();
}

OpenRun Store::beginRun(const RunInfo& info, const std::string& settings, const std::vector<UnitName>& units,
                        const OptionalText& batch) {
  OpenRun run;
  database_.write([&](SQLite::Database& db) {
    run.id = insertRun(db, info, settings);
    query(db, "INSERT INTO origins VALUES (hex(randomblob(16)), ?, ?, ?)", run.id, batch, info.shard).exec();
    for (const UnitName& unit : units) {
      query(db, "INSERT INTO units (run, file, variant) VALUES (?, ?, ?)", run.id, unit).exec();
      run.slots.push_back(db.getLastInsertRowid());
    }
  });
  return run;
}

void Store::finishRun(std::int64_t run, double wall_ms, bool stopped) {
  database_.write([&](SQLite::Database& db) {
    query(db,
          "UPDATE runs SET wall_ms = ?2, complete = NOT ?3 AND NOT EXISTS (SELECT 1 FROM units WHERE run = ?1 AND "
          "result IS "
          "NULL) WHERE id = ?1",
          run, wall_ms, stopped)
        .exec();
  });
}

void Store::discardRun(std::int64_t run) {
  database_.write([&](SQLite::Database& db) { query(db, "DELETE FROM runs WHERE id = ?", run).exec(); });
}

std::vector<RunSummary> Store::listRuns() {
  std::vector<RunSummary> runs;
  database_.read([&](SQLite::Database& db) {
    auto select = query(db, fmt::format(R"(
      SELECT {}, units, failed_units, cached_units, kernels FROM runs LEFT JOIN (
        SELECT u.run, count(*) AS units, total(r.status <> 'ok') AS failed_units, total(u.cached) AS cached_units,
               total(r.kernel_count) AS kernels
        FROM units u LEFT JOIN results r ON r.id = u.result GROUP BY u.run) ON run = id
      ORDER BY started_at DESC, id DESC)",
                                        columnsOf<RunInfo>()));
    for (RunSummary run; nextRow(select, run.info, run.counts); run = {})
      runs.push_back(run);
  });
  return runs;
}

Run Store::loadRun(std::int64_t id) {
  Run run;
  database_.read([&](SQLite::Database& db) {
    auto header = query(db, fmt::format("SELECT {}, settings FROM runs WHERE id = ?", columnsOf<RunInfo>()), id);
    if (!nextRow(header, run.info, run.settings))
      throw Error("there is no run {}; `culens runs` lists them", id);
    auto units =
        query(db, "SELECT id, result, file, variant, cached, reason FROM units WHERE run = ? ORDER BY id", id);
    while (true) {
      std::int64_t slot = 0;
      Figure result;
      Unit unit;
      if (!nextRow(units, slot, result, unit.name, unit.cached, unit.reason))
        break;
      if (!result) {
        run.unfinished.push_back(unit.name);
        continue;
      }
      unit.facts = loadFacts(db, *result);
      if (!unit.cached)
        unit.samples = loadSamples(db, slot);
      run.units.push_back(std::move(unit));
    }
  });
  return run;
}

std::string Store::loadRecipe(std::int64_t run, const UnitName& unit) {
  Digest recipe;
  database_.read([&](SQLite::Database& db) {
    auto select = query(db, "SELECT recipe FROM units WHERE run = ? AND file = ? AND variant IS ?", run, unit);
    nextRow(select, recipe);
  });
  return loadBlob(recipe);
}

PastCosts Store::pastCosts(const std::string& file) {
  PastCosts costs;
  database_.read([&](SQLite::Database& db) {
    auto select = query(db, R"(
      SELECT t.phase, t.arch, s.wall_ms, s.peak_rss_bytes
      FROM (SELECT id, result FROM units WHERE file = ? AND NOT cached ORDER BY id DESC LIMIT 8) u
      JOIN samples s ON s.unit = u.id JOIN steps t ON t.result = u.result AND t.position = s.step
      WHERE t.status <> 'failed' ORDER BY u.id)",
                        file);
    while (true) {
      PastCosts::key_type step;
      PastCost cost;
      if (!nextRow(select, step.first, step.second, cost.wall_ms, cost.peak_rss_bytes))
        break;
      costs[step] = cost;
    }
  });
  return costs;
}

UnitSamples Store::earlierSamples(std::int64_t run, const UnitName& unit) {
  UnitSamples earlier;
  database_.read([&](SQLite::Database& db) {
    auto select = query(db, R"(
      SELECT before.id, before.run FROM units now JOIN units before ON before.result = now.result
      WHERE now.run = ? AND now.file = ? AND now.variant IS ? AND before.run < now.run AND NOT before.cached
      ORDER BY (SELECT count(*) FROM samples WHERE unit = before.id) DESC, before.id DESC LIMIT 1)",
                        run, unit);
    std::int64_t slot = 0;
    if (std::int64_t earlier_run = 0; nextRow(select, slot, earlier_run)) {
      earlier = loadSamples(db, slot);
      earlier.earlier_run = earlier_run;
    }
  });
  return earlier;
}

} // namespace culens

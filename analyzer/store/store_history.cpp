#include "analyzer/store/facts_table.h"
#include "analyzer/store/rows.h"
#include "analyzer/store/run_predictions.h"
#include "analyzer/store/store.h"

#include <algorithm>

namespace culens {

namespace {

UnitSamples earlierSamples(SQLite::Database& db, std::int64_t run, std::int64_t result) {
  SQLite::Statement& select =
      preparedOnce(db, R"(SELECT id, run FROM units WHERE result = ? AND +run < ? AND NOT cached
    ORDER BY (SELECT count(*) FROM samples WHERE unit = units.id) DESC, id DESC LIMIT 1)");
  bindValues(select, result, run);
  std::int64_t slot = 0;
  std::int64_t earlier_run = 0;
  if (!nextRow(select, slot, earlier_run))
    return {};
  UnitSamples earlier = loadSamples(db, slot);
  earlier.earlier_run = earlier_run;
  return earlier;
}

/// Where ptxas was spared because its input was as before, the kernels take their times from when it last ran.
void addEarlierKernelTimes(SQLite::Database& db, std::int64_t slot, Unit& unit) {
  const UnitFacts& facts = *unit.facts;
  for (int index = 0; index < std::ssize(facts.targets); ++index) {
    const Target& target = facts.targets[static_cast<std::size_t>(index)];
    const auto is_its_ptxas = [&](const Sample& sample) {
      const Step& step = facts.steps.at(static_cast<std::size_t>(sample.step));
      return step.phase == Phase::ptxas && step.arch == target.arch;
    };
    if (!target.cubin || unit.samples.steps.empty() || std::ranges::any_of(unit.samples.steps, is_its_ptxas) ||
        std::ranges::count(unit.samples.kernels, index, &KernelTime::target) > 0)
      continue;
    SQLite::Statement& select =
        preparedOnce(db, R"(SELECT kernel, ptxas_ms FROM kernel_times WHERE (unit, target) = (
      SELECT u.id, t.position FROM units u INDEXED BY units_by_file JOIN targets t USING (result)
      WHERE u.file = ? AND u.variant IS ? AND u.id < ? AND t.cubin = ?
        AND EXISTS (SELECT 1 FROM kernel_times WHERE unit = u.id AND target = t.position)
      ORDER BY u.id DESC LIMIT 1))");
    bindValues(select, unit.name, slot, target.cubin);
    for (KernelTime time{.target = index}; nextRow(select, time.kernel, time.ptxas_ms);)
      unit.samples.kernels.push_back(time);
  }
}

} // namespace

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
      SELECT {}, units, failed_units, cached_units, kernels, results FROM runs LEFT JOIN (
        SELECT u.run, count(*) AS units, total(r.status <> 'ok') AS failed_units, total(u.cached) AS cached_units,
               total(r.kernel_count) AS kernels, group_concat(u.result) AS results
        FROM units u LEFT JOIN results r ON r.id = u.result GROUP BY u.run) ON run = id
      ORDER BY started_at DESC, id DESC)",
                                        columnsOf<RunInfo>()));
    std::string results;
    for (RunSummary run; nextRow(select, run.info, run.counts, results); run = {}) {
      run.counts.contents = digestOf(results);
      runs.push_back(run);
    }
  });
  return runs;
}

RunInfo Store::loadRunInfo(std::int64_t run) {
  RunInfo info;
  database_.read([&](SQLite::Database& db) {
    auto header = query(db, fmt::format("SELECT {} FROM runs WHERE id = ?", columnsOf<RunInfo>()), run);
    if (!nextRow(header, info))
      throw Error("there is no run {}; `culens runs` lists them", run);
  });
  return info;
}

Run Store::loadRun(std::int64_t id, RunLoading loading) {
  Run run;
  database_.read([&](SQLite::Database& db) {
    auto header = query(db, fmt::format("SELECT {}, settings FROM runs WHERE id = ?", columnsOf<RunInfo>()), id);
    if (!nextRow(header, run.info, run.settings))
      throw Error("there is no run {}; `culens runs` lists them", id);
    auto units = query(db,
                       "SELECT u.id, result, digest, file, variant, cached, reason, predictions FROM units u "
                       "LEFT JOIN results r ON r.id = result WHERE run = ? ORDER BY u.id",
                       id);
    while (true) {
      std::int64_t slot = 0;
      Figure result;
      Digest digest;
      OptionalText predictions;
      Unit unit;
      if (!nextRow(units, slot, result, digest, unit.name, unit.cached, unit.reason, predictions))
        break;
      if (!result) {
        run.unfinished.push_back(unit.name);
        continue;
      }
      const auto load = [&] { return loadFacts(db, *result); };
      unit.facts = loading.cache != nullptr ? HeldFacts(loading.cache->get(digest, load)) : load();
      unit.predictions = loadPredictions(db, predictions);
      if (!unit.cached)
        unit.samples = loadSamples(db, slot);
      else if (loading.earlier_costs)
        unit.samples = earlierSamples(db, id, *result);
      if (loading.earlier_costs)
        addEarlierKernelTimes(db, slot, unit);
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

} // namespace culens

#include "analyzer/store/run_edits.h"

#include "analyzer/store/facts_table.h"
#include "analyzer/store/rows.h"

namespace culens {
namespace {

using StillBuilt = std::function<bool(const std::string&, const std::string&)>;

std::int64_t startBuild(SQLite::Database& db, const BuildStep& step, const StillBuilt& still_built) {
  RunInfo info = step.describe_run();
  info.kind = RunKind::recording;
  const std::string batch = "build of " + info.root;
  const std::int64_t run = insertRun(db, info, step.settings);
  auto earlier = query(
      db,
      "SELECT id, file, output FROM units WHERE run = (SELECT max(run) FROM origins WHERE batch = ?) ORDER BY id",
      batch);
  std::int64_t unit = 0;
  for (std::string file, output; nextRow(earlier, unit, file, output);)
    if (still_built(file, output))
      query(db, R"(INSERT INTO units (run, file, variant, result, cached, recipe, output)
                   SELECT ?, file, variant, result, result IS NOT NULL, recipe, output FROM units WHERE id = ?)",
            run, unit)
          .exec();
  query(db, "INSERT INTO origins VALUES (?, ?, ?, NULL)", step.build, run, batch).exec();
  return run;
}

} // namespace

bool hasUnlinkedCode(Store& store, std::int64_t run) {
  bool found = false;
  store.database().read([&](SQLite::Database& db) {
    found =
        query(
            db,
            "SELECT 1 FROM units JOIN targets USING (result) WHERE run = ? AND linkage IN ('relocatable', 'lto')",
            run)
            .executeStep();
  });
  return found;
}

void replaceUnits(Store& store, std::int64_t run, const std::vector<const Unit*>& units) {
  store.database().write([&](SQLite::Database& db) {
    for (const Unit* unit : units) {
      std::int64_t slot = 0;
      auto select = query(db, "SELECT id FROM units WHERE run = ? AND file = ? AND variant IS ?", run, unit->name);
      nextRow(select, slot);
      query(db, "UPDATE units SET result = ?, cached = ?, reason = ? WHERE id = ?", saveFacts(db, *unit->facts),
            unit->cached, unit->reason, slot)
          .exec();
      saveSamples(db, slot, unit->samples);
    }
  });
}

BuildSlot joinBuild(Store& store, const BuildStep& step, const StillBuilt& still_built) {
  BuildSlot joined{.name = {step.file}};
  store.database().write([&](SQLite::Database& db) {
    if (auto known = query(db, "SELECT run FROM origins WHERE uid = ?", step.build); !nextRow(known, joined.run))
      joined.run = startBuild(db, step, still_built);
    auto same = query(db, "SELECT id, variant FROM units WHERE run = ? AND file = ? AND output = ?", joined.run,
                      step.file, step.output);
    if (nextRow(same, joined.slot, joined.name.variant)) {
      query(db, "UPDATE units SET result = NULL, cached = 0 WHERE id = ?", joined.slot).exec();
    } else {
      auto last = query(db,
                        "SELECT CAST(max(CAST(coalesce(variant, 1) AS INTEGER)) + 1 AS TEXT) FROM units WHERE run "
                        "= ? AND file = ?",
                        joined.run, step.file);
      nextRow(last, joined.name.variant);
      query(db, "INSERT INTO units (run, file, variant, output) VALUES (?, ?, ?, ?)", joined.run, joined.name,
            step.output)
          .exec();
      joined.slot = db.getLastInsertRowid();
    }
    query(db, "UPDATE runs SET complete = 0 WHERE id = ?", joined.run).exec();
    auto age = query(db, "SELECT (julianday('now') - julianday(started_at)) * 86400000 FROM runs WHERE id = ?",
                     joined.run);
    nextRow(age, joined.run_age_ms);
  });
  return joined;
}

} // namespace culens

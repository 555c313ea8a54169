#include "analyzer/store/prune.h"

#include "analyzer/store/rows.h"

namespace culens {
namespace {

/// A cached unit from before its link is in no run, but shares its code with the result that is.
constexpr const char* drop_unused = R"(
  CREATE TEMP TABLE used (digest TEXT PRIMARY KEY) WITHOUT ROWID;
  WITH live AS (SELECT DISTINCT result FROM units), code AS (SELECT * FROM targets WHERE result IN live)
  INSERT OR IGNORE INTO used
    SELECT ptx FROM code UNION SELECT cubin FROM code UNION SELECT linked_cubin FROM code UNION SELECT ir FROM code
    UNION SELECT fatbin FROM results WHERE id IN live UNION SELECT recipe FROM units
    UNION SELECT predictions FROM units;
  DELETE FROM results WHERE id NOT IN (SELECT result FROM units WHERE result IS NOT NULL)
    AND NOT (id IN (SELECT result FROM cached_units) AND
             id IN (SELECT result FROM targets WHERE linkage = 'relocatable' AND cubin IN used));
  DELETE FROM cached_steps WHERE key NOT IN (SELECT step FROM cached_outputs WHERE digest IN used);
  INSERT OR IGNORE INTO used
    SELECT ptx FROM targets UNION SELECT cubin FROM targets UNION SELECT ir FROM targets UNION SELECT fatbin FROM results
    UNION SELECT text FROM sources UNION SELECT log FROM cached_steps UNION SELECT digest FROM cached_outputs;
  DELETE FROM blobs WHERE digest NOT IN used;
  DROP TABLE used)";

std::int64_t usedBytes(SQLite::Database& db) {
  return db
      .execAndGet("SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, "
                  "pragma_freelist_count, pragma_page_size")
      .getInt64();
}

} // namespace

Pruned pruneStore(Store& store, const PruneRequest& request) {
  Pruned pruned;
  store.database().write([&](SQLite::Database& db) {
    db.exec("SAVEPOINT pruning");
    pruned.bytes_before = usedBytes(db);
    std::vector<std::int64_t> droppable;
    std::size_t too_old = 0;
    {
      auto select = query(db, R"(SELECT id, coalesce(julianday('now') - julianday(started_at) > ?, 0) FROM runs
                                 WHERE label IS NULL AND id <> (SELECT id FROM runs ORDER BY started_at DESC, id DESC LIMIT 1)
                                 ORDER BY started_at, id)",
                          request.max_age_days);
      for (std::pair<std::int64_t, bool> run; nextRow(select, run.first, run.second);
           too_old += run.second ? 1 : 0)
        droppable.push_back(run.first);
    }
    // Sweeping reads the whole store, so it follows a twentieth of the runs at a time.
    const std::size_t stride = (droppable.size() / 20) + 1;
    for (std::size_t count = too_old;; count = std::min(count + stride, droppable.size())) {
      while (pruned.dropped_runs.size() < count)
        query(db, "DELETE FROM runs WHERE id = ?",
              pruned.dropped_runs.emplace_back(droppable[pruned.dropped_runs.size()]))
            .exec();
      db.exec(drop_unused);
      pruned.bytes_after = usedBytes(db);
      if (count == droppable.size() || pruned.bytes_after <= request.max_bytes.value_or(INT64_MAX))
        break;
    }
    pruned.kept_runs = db.execAndGet("SELECT count(*) FROM runs").getInt64();
    db.exec(request.dry_run ? "ROLLBACK TO pruning" : "RELEASE pruning");
  });
  if (!request.dry_run)
    store.database().compact();
  return pruned;
}

} // namespace culens

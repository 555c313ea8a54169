#include "analyzer/store/store_changes.h"

#include "analyzer/store/rows.h"

namespace culens {

std::int64_t dataVersion(Store& store) {
  std::int64_t version = 0;
  store.database().read([&](SQLite::Database& db) { version = db.execAndGet("PRAGMA data_version").getInt64(); });
  return version;
}

std::map<std::int64_t, RunProgress> progressOfRuns(Store& store) {
  std::map<std::int64_t, RunProgress> runs;
  store.database().read([&](SQLite::Database& db) {
    auto select = query(db, "SELECT run, count(result), group_concat(ifnull(result, 0)) FROM units GROUP BY run");
    std::int64_t run = 0;
    for (RunProgress progress; nextRow(select, run, progress.finished_units, progress.results);)
      runs.emplace(run, progress);
  });
  return runs;
}

} // namespace culens

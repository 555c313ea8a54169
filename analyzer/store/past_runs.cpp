#include "analyzer/store/past_runs.h"

#include "analyzer/store/rows.h"

namespace culens {
namespace {

template <class... Values>
std::vector<std::string> selectTexts(Store& store, const std::string& sql, const Values&... values) {
  std::vector<std::string> texts;
  store.database().read([&](SQLite::Database& db) {
    auto select = query(db, sql, values...);
    for (std::string text; nextRow(select, text);)
      texts.push_back(text);
  });
  return texts;
}

} // namespace

std::vector<StepTime> stepTimesUpTo(Store& store, const RunInfo& base, const RunInfo& head, int runs) {
  std::vector<StepTime> times;
  store.database().read([&](SQLite::Database& db) {
    auto select = query(db, R"(
      SELECT u.file, u.variant, t.phase, t.arch, total(coalesce(s.cpu_ms, s.wall_ms))
      FROM (SELECT id, started_at FROM runs
            WHERE started_at <= ? AND NOT (id = ? AND started_at = ?)
              AND EXISTS (SELECT 1 FROM units WHERE run = runs.id AND NOT cached)
            ORDER BY started_at DESC, id DESC LIMIT ?) r
      JOIN units u ON u.run = r.id JOIN samples s ON s.unit = u.id
      JOIN steps t ON t.result = u.result AND t.position = s.step
      WHERE t.status = 'ok' GROUP BY r.started_at, u.id, t.phase, t.arch ORDER BY r.started_at, u.id)",
                        base.started_at, head.id, head.started_at, runs);
    for (StepTime time; nextRow(select, time.unit, time.phase, time.arch, time.ms); time = {})
      times.push_back(time);
  });
  return times;
}

std::vector<std::string> filesOfLatestWholeRun(Store& store) {
  return selectTexts(store, R"(SELECT DISTINCT file FROM units WHERE run = (
    SELECT max(id) FROM runs WHERE complete AND part IS NULL AND kind <> 'inspection'))");
}

std::vector<std::string> sourceFilesOf(Store& store, std::int64_t run) {
  return selectTexts(store, R"(SELECT file FROM units WHERE run = ?1
    UNION SELECT s.file FROM units u JOIN sources s USING (result) WHERE u.run = ?1)",
                     run);
}

bool compiledAnyUnit(Store& store, std::int64_t run) {
  return !selectTexts(store, "SELECT file FROM units WHERE run = ? AND NOT cached LIMIT 1", run).empty();
}

void markDirty(Store& store, std::int64_t run) {
  store.database().write(
      [&](SQLite::Database& db) { query(db, "UPDATE runs SET dirty = 1 WHERE id = ?", run).exec(); });
}

void placeRun(Store& store, std::int64_t run, const std::string& started_at, const OptionalText& branch,
              const OptionalText& successor) {
  store.database().write([&](SQLite::Database& db) {
    // A commit that is dated in the future must not become the latest run for good.
    query(db, R"(UPDATE runs SET branch = ?2, dirty = 0,
                   started_at = min(?1, started_at, coalesce(strftime('%Y-%m-%dT%H:%M:%SZ', ?3, '-1 second'), ?1))
                 WHERE id = ?4)",
          started_at, branch, successor, run)
        .exec();
  });
}

} // namespace culens

#include "analyzer/store/latest_units.h"

#include "analyzer/store/facts_table.h"
#include "analyzer/store/rows.h"
#include "analyzer/store/run_predictions.h"

namespace culens {
namespace {

// Beside max(), SQLite takes the other columns from the row that has the maximum.
const std::string with_latest = R"(
    WITH latest AS MATERIALIZED (
      SELECT max(u.id), u.file, u.variant, u.result, r.kernel_count
      FROM units u JOIN results r ON r.id = u.result WHERE r.status = 'ok' GROUP BY u.file, u.variant))";

template <class... Values>
std::vector<UnitName> selectNames(Store& store, const std::string& sql, const Values&... values) {
  std::vector<UnitName> names;
  store.database().read([&](SQLite::Database& db) {
    auto select = query(db, with_latest + sql, values...);
    for (UnitName name; nextRow(select, name); name = {})
      names.push_back(name);
  });
  return names;
}

} // namespace

std::optional<LatestUnit> latestUnit(Store& store, const UnitName& name) {
  std::optional<LatestUnit> found;
  store.database().read([&](SQLite::Database& db) {
    auto unit = query(db, R"(
        SELECT u.run, u.result, u.predictions FROM units u JOIN results r ON r.id = u.result
        WHERE u.file = ? AND u.variant IS ? AND r.status = 'ok' ORDER BY u.id DESC LIMIT 1)",
                      name);
    std::int64_t run = 0;
    std::int64_t result = 0;
    OptionalText predictions;
    if (!nextRow(unit, run, result, predictions))
      return;
    found = {
        .unit = {.name = name, .facts = loadFacts(db, result), .predictions = loadPredictions(db, predictions)}};
    auto header = query(db, fmt::format("SELECT {} FROM runs WHERE id = ?", columnsOf<RunInfo>()), run);
    nextRow(header, found->run);
  });
  return found;
}

std::vector<UnitName> unitsWithKernelsIn(Store& store, const std::string& file) {
  return selectNames(store, R"(
      SELECT file, variant FROM latest
      WHERE EXISTS (SELECT 1 FROM kernels k WHERE k.result = latest.result AND ?1 IN (k.file, k.use_file))
      ORDER BY kernel_count, file)",
                     file);
}

std::vector<UnitName> unitsLinkedByLaunches(Store& store, const UnitName& name) {
  return selectNames(store, R"(,
      own AS (SELECT result FROM latest WHERE file = ?1 AND variant IS ?2),
      compiled AS MATERIALIZED (SELECT name FROM kernels WHERE result IN own),
      wanted AS MATERIALIZED (SELECT kernel_name FROM launches WHERE result IN own AND kernel_name NOT IN compiled)
      SELECT file, variant FROM latest WHERE file <> ?1 AND (
        EXISTS (SELECT 1 FROM kernels k WHERE k.result = latest.result AND k.name IN wanted) OR
        EXISTS (SELECT 1 FROM launches l WHERE l.result = latest.result AND l.kernel_name IN compiled AND
                NOT EXISTS (SELECT 1 FROM kernels k WHERE k.result = l.result AND k.name = l.kernel_name))))",
                     name);
}

} // namespace culens

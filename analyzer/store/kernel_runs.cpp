#include "analyzer/store/kernel_runs.h"

#include "analyzer/store/rows.h"
#include "analyzer/store/run_predictions.h"

#include <algorithm>

namespace culens {
namespace {

using FactsByResult = std::map<std::int64_t, UnitFacts>;

/// Runs a query that gives a result's id and a record, and adds each record to that result's facts.
template <Record T>
void collect(SQLite::Database& db, FactsByResult& facts, std::vector<T> UnitFacts::* records, const char* from,
             const std::string& value) {
  auto select =
      query(db, fmt::format("SELECT result, {} FROM {} ORDER BY result, position", columnsOf<T>(), from), value);
  std::int64_t result = 0;
  for (T record{}; nextRow(select, result, record); record = T{})
    (facts[result].*records).push_back(record);
}

FactsByResult factsAbout(SQLite::Database& db, const std::string& kernel) {
  FactsByResult facts;
  collect(db, facts, &UnitFacts::kernels, "kernels WHERE id = ?", kernel);
  if (facts.empty())
    return facts;
  const std::string name = facts.begin()->second.kernels.front().name;
  collect(db, facts, &UnitFacts::targets, "targets WHERE result IN (SELECT result FROM kernels WHERE id = ?)",
          kernel);
  collect(db, facts, &UnitFacts::functions,
          "functions WHERE result IN (SELECT result FROM kernels WHERE id = ?1) AND kernel = ?1", kernel);
  collect(db, facts, &UnitFacts::parameters,
          "parameters WHERE (result, signature) IN (SELECT result, signature FROM kernels WHERE id = ?)", kernel);
  collect(db, facts, &UnitFacts::launches, "launches WHERE kernel_name = ?", name);
  collect(db, facts, &UnitFacts::opt_ins, "opt_ins WHERE kernel_name = ?", name);
  collect(db, facts, &UnitFacts::opt_ins,
          "opt_ins WHERE result IN (SELECT result FROM kernels WHERE id = ?) AND kernel_name IS NULL", kernel);

  // Another unit that has a kernel of this name launches its own.
  SQLite::Statement namesake(db, "SELECT 1 FROM kernels WHERE result = ? AND name = ?");
  std::erase_if(facts, [&](const auto& entry) {
    namesake.reset();
    bindValues(namesake, entry.first, name);
    return entry.second.kernels.empty() && namesake.executeStep();
  });
  return facts;
}

} // namespace

std::vector<Run> loadRunsOfKernel(Store& store, const std::string& kernel) {
  std::map<std::int64_t, Run> runs;
  store.database().read([&](SQLite::Database& db) {
    SQLite::Statement users(db, "SELECT u.run, r.settings, u.file, u.variant, u.predictions FROM units u "
                                "JOIN runs r ON r.id = u.run WHERE u.result = ?");
    for (const auto& [result, facts] : factsAbout(db, kernel)) {
      users.reset();
      bindValues(users, result);
      std::int64_t id = 0;
      std::string settings;
      OptionalText predictions;
      for (UnitName name; nextRow(users, id, settings, name, predictions); name = {}, predictions.reset()) {
        Run& run = runs[id];
        run.info.id = id;
        run.settings = settings;
        run.units.push_back({.name = name, .facts = facts});
        if (!facts.kernels.empty())
          run.units.back().predictions = loadPredictions(db, predictions);
      }
    }
  });
  std::vector<Run> found;
  for (auto& [id, run] : runs)
    if (std::ranges::any_of(run.units, [](const Unit& unit) { return !unit.facts->kernels.empty(); }))
      found.push_back(std::move(run));
  return found;
}

} // namespace culens

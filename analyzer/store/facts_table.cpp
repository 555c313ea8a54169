#include "analyzer/store/facts_table.h"

#include "analyzer/store/rows.h"
#include "analyzer/support/digest.h"

namespace culens {
namespace {

constexpr std::size_t most_kernels_reserved = 100'000; // The count may be damaged.

template <class Facts, class Visitor>
void forEachFactTable(Facts& facts, const Visitor& visit) {
  visit("steps", facts.steps);
  visit("targets", facts.targets);
  visit("kernels", facts.kernels);
  visit("functions", facts.functions);
  visit("diagnostics", facts.diagnostics);
  visit("evidence", facts.evidence);
  visit("launches", facts.launches);
  visit("opt_ins", facts.opt_ins);
  visit("suppressions", facts.suppressions);
  visit("sources", facts.sources);
  visit("parameters", facts.parameters);
}

template <class Samples, class Visitor>
void forEachSampleTable(Samples& samples, const Visitor& visit) {
  visit("samples", samples.steps);
  visit("kernel_times", samples.kernels);
  visit("front_end_costs", samples.front_end);
}

template <class T>
void addToKey(KeyBuilder& key, const T& value) {
  if constexpr (Record<T>) {
    forEachField(value, [&](const char*, const auto& member) { addToKey(key, member); });
  } else if constexpr (is_optional<T>) {
    value ? addToKey(key, *value) : void(key.add("null", ""));
  } else if constexpr (is_vector<T>) {
    addToKey(key, value.size());
    for (const auto& element : value)
      addToKey(key, element);
  } else if constexpr (std::is_same_v<T, KeyedFigures>) {
    key.add("", figuresColumn(value));
  } else if constexpr (NamedEnum<T>) {
    key.add("", nameOf(value));
  } else if constexpr (std::is_integral_v<T>) {
    key.add("", std::to_string(value));
  } else {
    key.add("", value);
  }
}

} // namespace

std::string figuresColumn(const KeyedFigures& figures) {
  std::string text;
  for (const auto& [key, value] : figures)
    text += fmt::format(R"({}"{}":{})", text.empty() ? "" : ",", key, value);
  return "{" + text + "}";
}

KeyedFigures figuresFromColumn(std::string_view text) {
  KeyedFigures figures;
  while (consumePrefix(text, "{\"") || consumePrefix(text, ",\"")) {
    const std::string_view key = text.substr(0, text.find('"'));
    text.remove_prefix(key.size());
    if (const Figure value = consumePrefix(text, "\":") ? consumeInteger(text) : std::nullopt)
      figures.emplace(key, *value);
  }
  return figures;
}

std::int64_t saveFacts(SQLite::Database& db, const UnitFacts& facts) {
  KeyBuilder key;
  addToKey(key, facts.outcome);
  forEachFactTable(facts, [&](const char*, const auto& records) { addToKey(key, records); });
  const Digest digest = key.finish();

  std::int64_t id = 0;
  if (auto equal = query(db, "SELECT id FROM results WHERE digest = ?", digest); nextRow(equal, id))
    return id;
  query(db,
        fmt::format("INSERT INTO results (digest, kernel_count, {}) VALUES (?, ?, {})", columnsOf<Outcome>(),
                    columnsOf<Outcome>(true)),
        digest, facts.kernels.size(), facts.outcome)
      .exec();
  id = db.getLastInsertRowid();
  forEachFactTable(
      facts, [&](const char* table, const auto& records) { insertRows(db, table, {"result", id}, records); });
  return id;
}

UnitFacts loadFacts(SQLite::Database& db, std::int64_t result) {
  UnitFacts facts;
  static const std::string sql =
      fmt::format("SELECT kernel_count, {} FROM results WHERE id = ?", columnsOf<Outcome>());
  SQLite::Statement& select = preparedOnce(db, sql);
  bindValues(select, result);
  std::size_t kernels = 0;
  if (!nextRow(select, kernels, facts.outcome))
    throw Error("the database is damaged: result {} is missing", result);
  facts.kernels.reserve(std::min(kernels, most_kernels_reserved));
  // Most kernels have one launch, and launches are slow to move.
  facts.launches.reserve(facts.kernels.capacity());
  forEachFactTable(facts,
                   [&](const char* table, auto& records) { selectRows(db, table, {"result", result}, records); });
  if (facts.launches.size() < facts.launches.capacity() / 2)
    facts.launches.shrink_to_fit();
  return facts;
}

void saveSamples(SQLite::Database& db, std::int64_t unit, const UnitSamples& samples) {
  forEachSampleTable(samples, [&](const char* table, const auto& records) {
    query(db, fmt::format("DELETE FROM {} WHERE unit = ?", table), unit).exec();
    insertRows(db, table, {"unit", unit}, records);
  });
}

UnitSamples loadSamples(SQLite::Database& db, std::int64_t unit) {
  UnitSamples samples;
  forEachSampleTable(samples,
                     [&](const char* table, auto& records) { selectRows(db, table, {"unit", unit}, records); });
  return samples;
}

} // namespace culens

#include "analyzer/store/facts_table.h"
#include "analyzer/store/rows.h"
#include "analyzer/store/store.h"

namespace culens {
namespace {

/// Runs an insert whose last three parameters are a blob's digest, size and bytes.
void insertWithBlob(SQLite::Statement insert, const Blob& blob) {
  const int last = insert.getBindParameterCount();
  insert.bind(last - 2, blob.digest);
  insert.bind(last - 1, blob.size);
  insert.bindNoCopy(last, static_cast<const void*>(blob.compressed.data()),
                    static_cast<int>(blob.compressed.size()));
  insert.exec();
}

void saveStep(SQLite::Database& db, const CachedStep& step) {
  query(db, "INSERT OR REPLACE INTO cached_steps VALUES (?, ?, ?)", step.key, step.log, step.output_bytes).exec();
  for (const auto& [name, digest] : step.outputs)
    query(db, "INSERT OR REPLACE INTO cached_outputs VALUES (?, ?, ?)", step.key, name, digest).exec();
}

} // namespace

void insertBlob(SQLite::Database& db, const Blob& blob) {
  // A row with this digest and other bytes is damaged, and is mended here.
  insertWithBlob(query(db, R"(INSERT INTO blobs VALUES (?, ?, ?) ON CONFLICT (digest) DO UPDATE
                              SET size = excluded.size, data = excluded.data
                              WHERE size IS NOT excluded.size OR data IS NOT excluded.data)"),
                 blob);
}

void Store::recordUnit(const UnitRecord& record) {
  database_.write([&](SQLite::Database& db) {
    for (const Blob& blob : record.blobs)
      insertBlob(db, blob);
    for (const CachedStep& step : record.steps)
      saveStep(db, step);
    if (!record.unit)
      return;
    const Unit& unit = *record.unit;
    const std::int64_t result = record.cached_result ? *record.cached_result : saveFacts(db, *unit.facts);
    query(db, "UPDATE units SET result = ?, cached = ?, reason = ?, recipe = ? WHERE id = ?", result, unit.cached,
          unit.reason, record.recipe, record.slot)
        .exec();
    saveSamples(db, record.slot, unit.samples);
    if (record.cache_entry)
      insertWithBlob(query(db, "INSERT OR REPLACE INTO cached_units VALUES (NULL, ?, ?, ?, ?, ?, ?)",
                           record.cache_entry->key, unit.name.display(), result),
                     record.cache_entry->manifest);
  });
}

std::string Store::loadBlob(const Digest& digest) {
  Blob blob{.digest = digest};
  database_.read([&](SQLite::Database& db) {
    auto select = query(db, "SELECT size, data FROM blobs WHERE digest = ?", digest);
    if (!nextRow(select, blob.size, blob.compressed))
      throw Error("artifact {} is not in {}; a run from another database needs that one, with --db", digest,
                  database_.file().string());
  });
  return unpackBlob(blob);
}

std::optional<CachedUnit> Store::cachedUnit(const Digest& key) { return findCachedUnit("key", key); }

std::optional<CachedUnit> Store::latestCachedUnit(const UnitName& unit) {
  return findCachedUnit("name", unit.display());
}

std::optional<CachedUnit> Store::findCachedUnit(const char* column, const std::string& value) {
  std::optional<CachedUnit> found;
  database_.read([&](SQLite::Database& db) {
    auto select =
        query(db,
              fmt::format("SELECT key, result, manifest_digest, manifest_size, manifest FROM cached_units "
                          "WHERE {} = ? ORDER BY id DESC LIMIT 1",
                          column),
              value);
    if (CachedUnit unit;
        nextRow(select, unit.key, unit.result, unit.manifest.digest, unit.manifest.size, unit.manifest.compressed))
      found = std::move(unit);
  });
  return found;
}

std::optional<CachedStep> Store::cachedStep(const Digest& key) {
  std::optional<CachedStep> found;
  database_.read([&](SQLite::Database& db) {
    CachedStep step{.key = key};
    auto select = query(db, "SELECT log, output_bytes FROM cached_steps WHERE key = ?", key);
    if (!nextRow(select, step.log, step.output_bytes))
      return;
    auto outputs = query(db, "SELECT name, digest FROM cached_outputs WHERE step = ?", key);
    for (std::pair<std::string, Digest> output; nextRow(outputs, output.first, output.second);)
      step.outputs.insert(output);
    found = std::move(step);
  });
  return found;
}

} // namespace culens

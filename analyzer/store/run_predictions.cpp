#include "analyzer/store/run_predictions.h"

#include "analyzer/store/facts_table.h"
#include "analyzer/store/prediction_bytes.h"
#include "analyzer/store/rows.h"

#include <sqlite3.h>

namespace culens {

Digest predictionKeyOf(Store& store, std::int64_t run, std::string_view method) {
  KeyBuilder key;
  key.add("method", method);
  store.database().read([&](SQLite::Database& db) {
    auto select = query(db, R"(SELECT root || char(10) || settings FROM runs WHERE id = ?1 UNION ALL
      SELECT json_array(file, variant, digest) FROM units LEFT JOIN results r ON r.id = result WHERE run = ?1)",
                        run);
    for (std::string part; nextRow(select, part);)
      key.add("", part);
  });
  return key.finish();
}

bool inheritPredictions(Store& store, std::int64_t run, const Digest& key) {
  std::int64_t earlier = 0;
  store.database().write([&](SQLite::Database& db) {
    if (auto select = query(db, "SELECT id FROM runs WHERE prediction_key = ? ORDER BY id DESC", key);
        !nextRow(select, earlier))
      return;
    query(db, R"(UPDATE units SET predictions = old.predictions
                 FROM (SELECT file, variant, predictions FROM units WHERE run = ?) AS old
                 WHERE run = ? AND units.file = old.file AND units.variant IS old.variant)",
          earlier, run)
        .exec();
    query(db, "UPDATE runs SET prediction_key = ? WHERE id = ?", key, run).exec();
  });
  return earlier != 0;
}

void savePredictions(Store& store, std::int64_t run, const std::map<UnitName, KernelPredictions>& by_unit,
                     const OptionalText& key) {
  store.database().write([&](SQLite::Database& db) {
    for (const auto& [name, predictions] : by_unit) {
      OptionalText digest;
      if (!predictions.empty()) {
        const std::string bytes = encodePredictions(predictions);
        digest = digestOf(bytes);
        if (!query(db, "SELECT 1 FROM blobs WHERE digest = ?", digest).executeStep())
          insertBlob(db, packBlob(bytes));
      }
      query(db, "UPDATE units SET predictions = ? WHERE run = ? AND file = ? AND variant IS ?", digest, run, name)
          .exec();
    }
    query(db, "UPDATE runs SET prediction_key = ? WHERE id = ?", key, run).exec();
  });
}

bool isWritable(Store& store) {
  bool writable = false;
  store.database().read(
      [&](SQLite::Database& db) { writable = sqlite3_db_readonly(db.getHandle(), "main") == 0; });
  return writable;
}

KernelPredictions loadPredictions(SQLite::Database& db, const OptionalText& digest) {
  if (!digest)
    return {};
  // Most units have the same predictions in many runs, and a server holds many runs at once.
  constexpr std::size_t kernels_kept = 20'000;
  static Memo<KernelPredictions> recent(
      kernels_kept, [](const KernelPredictions& predictions) { return predictions.size(); }, kernels_kept);
  return *recent.get(*digest, [&] {
    SQLite::Statement& select = preparedOnce(db, "SELECT size, data FROM blobs WHERE digest = ?");
    bindValues(select, digest);
    Blob blob{*digest};
    if (!nextRow(select, blob.size, blob.compressed))
      throw Error("the database is damaged: predictions {} are missing", *digest);
    return decodePredictions(unpackBlob(blob));
  });
}

} // namespace culens

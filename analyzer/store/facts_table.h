#pragma once

// Runs, facts, samples and artifacts in their tables. For the store's own use, inside a transaction.

#include "analyzer/model/run.h"
#include "analyzer/support/blob.h"

namespace SQLite {
class Database;
}

namespace culens {

/// The id of the result that holds these facts. They are written only if no equal ones are there.
std::int64_t saveFacts(SQLite::Database& db, const UnitFacts& facts);
[[nodiscard]] UnitFacts loadFacts(SQLite::Database& db, std::int64_t result);

void saveSamples(SQLite::Database& db, std::int64_t unit, const UnitSamples& samples);
[[nodiscard]] UnitSamples loadSamples(SQLite::Database& db, std::int64_t unit);

/// Returns the run's new id.
std::int64_t insertRun(SQLite::Database& db, const RunInfo& info, const std::string& settings);
void insertBlob(SQLite::Database& db, const Blob& blob);

} // namespace culens

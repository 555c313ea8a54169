#pragma once

// A unit's facts and samples in their tables. For the store's own use, inside a transaction.

#include "analyzer/model/run.h"

namespace SQLite {
class Database;
}

namespace culens {

/// The id of the result that holds these facts. They are written only if no equal ones are there.
std::int64_t saveFacts(SQLite::Database& db, const UnitFacts& facts);
[[nodiscard]] UnitFacts loadFacts(SQLite::Database& db, std::int64_t result);

void saveSamples(SQLite::Database& db, std::int64_t unit, const UnitSamples& samples);
[[nodiscard]] UnitSamples loadSamples(SQLite::Database& db, std::int64_t unit);

} // namespace culens

#pragma once

// The predictions of a run's units. They are added after the units, once all launches and links are known.

#include "analyzer/model/kernel_prediction.h"
#include "analyzer/store/store.h"

namespace culens {

/// Equal for runs that have the same settings and the same facts. `method` stands for all else that predictions
/// rest on.
[[nodiscard]] Digest predictionKeyOf(Store& store, std::int64_t run, std::string_view method);

/// Gives the run the predictions of another with that key. False if there is none.
[[nodiscard]] bool inheritPredictions(Store& store, std::int64_t run, const Digest& key);

/// With a key, later runs may inherit them.
void savePredictions(Store& store, std::int64_t run, const std::map<UnitName, KernelPredictions>& by_unit,
                     const OptionalText& key);

/// False for a database that is only there to be read, such as another user's.
[[nodiscard]] bool isWritable(Store& store);

/// For the store's own use, inside a transaction. `digest` is the column `units.predictions`.
[[nodiscard]] KernelPredictions loadPredictions(SQLite::Database& db, const OptionalText& digest);

} // namespace culens

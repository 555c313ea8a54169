#pragma once

#include "analyzer/store/store.h"

#include <unordered_map>

namespace culens {

/// Loads many runs, most of whose units have the same facts. Facts that a run in memory holds are copied from it,
/// which is several times faster than reading them again. Several threads may use it at once.
class RunLoader {
public:
  /// What Store::loadRun gives. With `earlier_costs`, a cached unit has its Store::earlierSamples.
  [[nodiscard]] std::shared_ptr<const Run> load(Store& store, std::int64_t id, bool earlier_costs);

private:
  [[nodiscard]] std::shared_ptr<const UnitFacts> inMemory(const Digest& result);

  std::mutex mutex_;
  std::unordered_map<Digest, std::weak_ptr<const UnitFacts>> facts_;
};

} // namespace culens

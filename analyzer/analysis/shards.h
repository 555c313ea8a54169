#pragma once

// Splitting one analysis over several machines that never talk to each other.

#include "analyzer/project/unit_selection.h"
#include "analyzer/store/store.h"

namespace culens {

struct Shard {
  int index = 1; ///< From 1.
  int count = 1;
  std::optional<fs::path> history; ///< A database that all machines have, to balance by.

  [[nodiscard]] std::string name() const { return std::to_string(index) + "/" + std::to_string(count); }
};

/// Each unit's shard. It depends on the units' names, on their sizes or their times in `history`, and on nothing
/// else of the machine. Units that are linked together share a shard.
[[nodiscard]] std::vector<int> assignShards(const std::vector<UnitRequest>& units, const Settings& settings,
                                            int count, Store* history);

} // namespace culens

#pragma once

#include "analyzer/model/run.h"
#include "analyzer/store/database.h"
#include "analyzer/support/blob.h"
#include "analyzer/support/digest.h"
#include "analyzer/support/memo.h"

#include <map>

namespace culens {

/// What a step left behind, for the next step with the same key.
struct CachedStep {
  Digest key;
  Digest log;
  Figure output_bytes;
  std::map<std::string, Digest> outputs; ///< By file name.
};

struct CachedUnit {
  Digest key;
  std::int64_t result = 0;
  Blob manifest; ///< What has to be unchanged for the result to hold.
};

/// All that finishing a unit writes, in one transaction.
struct UnitRecord {
  std::int64_t slot = 0;
  /// Absent for a unit that was interrupted: its finished steps are still worth keeping.
  std::optional<Unit> unit;
  std::optional<std::int64_t> cached_result; ///< In place of the unit's facts.
  std::optional<CachedUnit> cache_entry;
  Digest recipe;
  std::vector<CachedStep> steps;
  std::vector<Blob> blobs;
};

struct OpenRun {
  std::int64_t id = 0;
  std::vector<std::int64_t> slots; ///< One for each unit, in order.
};

/// What a step of a file cost when it last ran.
struct PastCost {
  double wall_ms = 0;
  Figure peak_rss_bytes;
};
using PastCosts = std::map<std::pair<Phase, OptionalText>, PastCost>;

struct RunLoading {
  /// A cached unit gets the samples of the latest earlier run that compiled it to the same facts.
  bool earlier_costs = false;
  /// For whoever loads many runs: most of their units have the same facts.
  Memo<UnitFacts>* cache = nullptr;
};

/// The history and the cache.
class Store {
public:
  Store(const fs::path& file, Database::Access access) : database_(file, access) {}

  OpenRun beginRun(const RunInfo& info, const std::string& settings, const std::vector<UnitName>& units,
                   const OptionalText& batch = {});
  void recordUnit(const UnitRecord& record);
  /// The run counts as complete if all its units were recorded and it was not stopped.
  void finishRun(std::int64_t run, double wall_ms, bool stopped = false);
  void discardRun(std::int64_t run);

  /// Newest first.
  [[nodiscard]] std::vector<RunSummary> listRuns();
  [[nodiscard]] RunInfo loadRunInfo(std::int64_t run);
  [[nodiscard]] Run loadRun(std::int64_t run, RunLoading loading = {});
  [[nodiscard]] std::string loadBlob(const Digest& digest);
  [[nodiscard]] std::string loadRecipe(std::int64_t run, const UnitName& unit);
  [[nodiscard]] PastCosts pastCosts(const std::string& file);

  [[nodiscard]] std::optional<CachedUnit> cachedUnit(const Digest& key);
  /// The unit's newest entry under any key, to explain a miss by.
  [[nodiscard]] std::optional<CachedUnit> latestCachedUnit(const UnitName& unit);
  [[nodiscard]] std::optional<CachedStep> cachedStep(const Digest& key);

  /// For the readers in this folder that have queries of their own.
  [[nodiscard]] Database& database() { return database_; }

private:
  std::optional<CachedUnit> findCachedUnit(const char* column, const std::string& value);

  Database database_;
};

} // namespace culens

#pragma once

#include "analyzer/engine/compile_context.h"
#include "analyzer/engine/scheduler.h"
#include "analyzer/engine/unit_selection.h"
#include "analyzer/model/settings.h"

namespace culens {

struct Progress {
  int units = 0;
  int finished_units = 0;
  double fraction = 0; ///< Of the estimated compile time.
  std::string activity;
};

/// Called on the scheduler's threads, one call at a time.
using ProgressListener = std::function<void(const Progress&)>;

/// The jobs and memory to use, from what was asked for and what the machine has.
[[nodiscard]] Capacity capacityFor(Figure jobs, Figure memory_bytes);

/// Compiles the units and records them as the run `info`, whose id it returns. If the context is cancelled, the
/// run is left incomplete. If nvcc refuses every command, nothing is recorded and that is thrown as the error.
/// With `shards`, each unit's shard, the units of the others are entered and left unfinished.
std::int64_t runAnalysis(CompileContext& context, const std::vector<UnitRequest>& units, const RunInfo& info,
                         const std::string& settings_text, Capacity capacity, const ProgressListener& on_progress,
                         const std::vector<int>& shards = {}, int own_shard = 0);

/// A run that starts now, on this machine, in that checkout.
[[nodiscard]] RunInfo describeRun(const fs::path& root);

} // namespace culens

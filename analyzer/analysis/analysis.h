#pragma once

#include "analyzer/compile/compile_context.h"
#include "analyzer/compile/progress.h"
#include "analyzer/compile/scheduler.h"
#include "analyzer/model/settings.h"
#include "analyzer/project/unit_selection.h"

namespace culens {

/// Compiles the units and records them as the run `info`, whose id it returns. If the context is cancelled, the
/// run is left incomplete. If nvcc refuses every command, nothing is recorded and that is thrown as the error.
/// With `shards`, each unit's shard, the units of the others are entered and left unfinished.
std::int64_t runAnalysis(Store& store, CompileContext& context, const std::vector<UnitRequest>& units,
                         const RunInfo& info, const std::string& settings_text, Capacity capacity,
                         const ProgressListener& on_progress, const std::vector<int>& shards = {},
                         int own_shard = 0);

/// A run that starts now, on this machine, in that checkout.
[[nodiscard]] RunInfo describeRun(const fs::path& root);

} // namespace culens

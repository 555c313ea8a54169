#pragma once

#include "analyzer/engine/analysis.h"
#include "analyzer/model/tuning.h"

namespace culens {

struct TuneRequest {
  Figure block;                        ///< In place of the block that the kernel's occupancy is stated for.
  std::vector<std::int64_t> registers; ///< Caps to try in place of the usual range.
  Figure jobs;
  std::optional<double> timeout_seconds;
};

/// Compiles the kernel again under each attribute, with its unit's own command. The source is not touched.
[[nodiscard]] Tuning tuneKernel(CompileContext& context, const Run& run, const KernelResult& result,
                                const TuneRequest& request, const ProgressListener& on_progress);

} // namespace culens

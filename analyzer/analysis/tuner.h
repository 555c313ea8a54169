#pragma once

#include "analyzer/analysis/analysis.h"
#include "analyzer/model/tuning.h"

namespace culens {

struct MacroValues {
  std::string name;
  std::vector<std::string> values;
};

struct TuneRequest {
  Figure block;                        ///< In place of the block that the kernel's occupancy is stated for.
  std::vector<std::int64_t> registers; ///< Caps to try in place of the usual range.
  Figure jobs;
  std::optional<double> timeout_seconds;
  std::vector<MacroValues> macros; ///< If any, their values are tried in place of attributes.
};

/// Compiles the kernel again under each attribute or value, with its unit's own command. The source is not
/// touched.
[[nodiscard]] Tuning tuneKernel(Store& store, CompileContext& context, const Run& run, const KernelResult& result,
                                const TuneRequest& request, const ProgressListener& on_progress);

} // namespace culens

#pragma once

#include "analyzer/compile/compile_context.h"
#include "analyzer/compile/progress.h"
#include "analyzer/model/settings.h"
#include "analyzer/model/tuning.h"
#include "analyzer/trials/sweep.h"

namespace culens {

/// What takes the place of the launch in the source. The expressions may use the swept names, the kernel's
/// template parameters and the arguments.
struct LaunchRequest {
  std::vector<Expression> block; ///< Up to three, or none.
  std::vector<Expression> grid;
  std::optional<Expression> dynamic_shared;
  NamedValues arguments;
};

struct TuneRequest {
  std::vector<std::int64_t> registers; ///< Caps to try in place of the usual range.
  std::vector<SweepAxis> sweep;        ///< If any, their values are tried in place of attributes.
  std::vector<Expression> constraints;
  LaunchRequest launch;
  bool predicts = true;
  OptionalText gpu;        ///< That the bounds are for.
  bool whole_unit = false; ///< No trial is compiled from a slice.
  Figure jobs;
  std::optional<double> timeout_seconds;
};

/// Empty if the store does not have the target's PTX, as after pruning.
[[nodiscard]] std::string ptxIfStored(Store& store, const Target& target);

/// Compiles the kernel again under each attribute or combination of values, with its unit's own command.
[[nodiscard]] Tuning tuneKernel(Store& store, CompileContext& context, const Run& run, const KernelResult& result,
                                const Settings& settings, const TuneRequest& request,
                                const ProgressListener& on_progress);

} // namespace culens

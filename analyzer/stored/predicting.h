#pragma once

// Predictions for the kernels of a stored run: out of the cache, or made from the stored cubins.

#include "analyzer/compile/progress.h"
#include "analyzer/compile/scheduler.h"
#include "analyzer/extract/predictor.h"
#include "analyzer/model/assessment.h"
#include "analyzer/model/settings.h"

namespace culens {

struct WantedPrediction {
  const KernelResult* result = nullptr;
  LaunchInputs inputs;
};

struct PredictingOptions {
  Capacity capacity;
  bool use_cache = true;
  bool fill_cache = false;
  ProcessLimits limits;
  Memo<std::string>* listings = nullptr;
  ProgressListener on_progress;
  bool unfold = false; ///< As for `predictKernels`.
};

/// One for each that is wanted, in order. Those that the run has already are not made again. If nvdisasm is
/// missing or fails, each says so in `failure`, and is not cached.
[[nodiscard]] KernelPredictions predictStored(Store& store, const Run& run,
                                              const std::vector<WantedPrediction>& wanted,
                                              const PredictingOptions& options = {});

/// Lists the parameters of the kernels that have no source, as `arg0`, `arg1` and so on, so that they can be given
/// values.
void addNumberedArguments(Store& store, const Run& run, std::vector<WantedPrediction>& wanted);

/// Adds to a run the predictions that its settings ask for. Call it when the run has all its units and links.
void predictRun(Store& store, CompileContext& context, std::int64_t run, const Settings& settings,
                Capacity capacity, const ProgressListener& on_progress = {});

} // namespace culens

#pragma once

// What the command line calls. The work is done in the folders below.

#include "analyzer/analysis/project_analysis.h"
#include "analyzer/stored/code_view.h"
#include "analyzer/trials/tuner.h"

namespace culens {

/// A project's database, and the means to compile into it. Several threads may use it at once.
class Engine : public ProjectDatabase {
public:
  using ProjectDatabase::ProjectDatabase;

  /// Records a run and returns its id.
  std::int64_t analyze(const AnalyzeRequest& request, Cancellation& cancellation);
  /// Compiles only the kernels that match, and records nothing.
  [[nodiscard]] Assessment previewKernels(AnalyzeRequest request, const std::string& pattern,
                                          Cancellation& cancellation);
  /// The jobs and the time limit come from the settings where the request has none.
  [[nodiscard]] Tuning tune(const Run& run, const KernelResult& result, TuneRequest request,
                            Cancellation& cancellation, const ProgressListener& on_progress = {});
  /// Tries paddings against the kernel's costly bank conflicts. Throws if it cannot be compiled again.
  [[nodiscard]] ConflictFixes fixConflicts(const Run& run, const KernelResult& result, const LaunchInputs& inputs,
                                           Cancellation& cancellation);

private:
  FileStates files_;
};

} // namespace culens

#pragma once

// Turns what the user asked for and the project's settings into an analysis.

#include "analyzer/analysis/analysis.h"
#include "analyzer/analysis/shards.h"
#include "analyzer/stored/project_database.h"

namespace culens {

/// What is absent comes from culens.toml.
struct AnalyzeRequest {
  UnitQuery units;
  CompileOptions options;
  OptionalText label;
  Figure jobs;
  Figure memory_bytes;
  std::optional<Shard> shard;
  std::function<void(const std::string&)> on_note = [](const std::string&) {};
  ProgressListener on_progress;
  /// For a past commit with today's commands: how a run of today's files would say that it was made.
  std::optional<RunInfo> made_as;
};

/// Records a run and returns its id.
std::int64_t analyzeProject(ProjectDatabase& database, FileStates& files, const AnalyzeRequest& request,
                            Cancellation& cancellation);

/// Compiles only the kernels that match, and records nothing.
[[nodiscard]] Assessment previewProjectKernels(ProjectDatabase& database, FileStates& files,
                                               AnalyzeRequest request, const std::string& pattern,
                                               Cancellation& cancellation);

} // namespace culens

#pragma once

#include "analyzer/compile/compile_context.h"
#include "analyzer/toolchain/invocation.h"
#include "analyzer/toolchain/nvcc_plan.h"

namespace culens {

struct StepResult {
  Status status = Status::skipped;
  std::string log;
  std::string ending; ///< How a step that failed ended.
  Figure output_bytes;
  std::optional<Sample> sample;
  std::optional<CachedStep> cache_entry;
};

/// One unit while it is being compiled: its private folder, its plan, and what each step has left.
class Workspace {
public:
  /// Asks the compiler for the plan. If it refuses the command, the plan is that one failed step.
  /// `files_at` is a folder of the caller's to use in place of a new one.
  Workspace(CompileContext& shared, Invocation command, const std::optional<fs::path>& files_at = {});

  [[nodiscard]] const fs::path& folder() const { return folder_; }
  [[nodiscard]] bool refused() const { return !dry_run_.succeeded(); }
  /// What nvcc itself said beside the plan.
  [[nodiscard]] std::string driverMessages() const;
  [[nodiscard]] const StepResult& result(int step) const { return results.at(static_cast<std::size_t>(step)); }

  [[nodiscard]] Command commandFor(std::vector<std::string> arguments) const;
  /// The words with `$JOB` for the private folder, so that they are the same from run to run.
  [[nodiscard]] std::string describe(const std::vector<std::string>& arguments) const;
  /// The step's program, its parts, and the files outside the job's folder that its flags name, but not the
  /// source.
  [[nodiscard]] std::vector<fs::path> filesUsedBy(const PlannedStep& step) const;
  /// The host compiler's driver.
  [[nodiscard]] std::optional<fs::path> hostCompiler() const;

  /// Queues bytes for the store. Steps may call it at the same time.
  Digest keep(std::string_view bytes);
  /// Notes that the store has these bytes already.
  void markStored(const Digest& digest);
  [[nodiscard]] std::vector<Blob> takeBlobs() { return std::move(blobs_); }

  CompileContext& context;
  const Invocation invocation;
  const FileStates::Time started_at = FileStates::now();
  Plan plan;
  std::vector<StepResult> results; ///< One for each step of the plan.

private:
  void makePlan();

  std::unique_ptr<TemporaryFolder> own_folder_;
  fs::path folder_;
  Command driver_;
  ProcessResult dry_run_;
  std::mutex mutex_;
  std::set<Digest> kept_;
  std::vector<Blob> blobs_;
};

/// A process's result as that of a step.
[[nodiscard]] StepResult stepResultOf(const ProcessResult& process, int step, double start_ms);

} // namespace culens

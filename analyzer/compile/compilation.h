#pragma once

#include "analyzer/compile/compile_context.h"
#include "analyzer/toolchain/driver.h"

#include <set>

namespace culens {

struct StepResult {
  Status status = Status::skipped;
  std::string log;
  std::string ending; ///< How a step that failed ended.
  Figure output_bytes;
  std::optional<Sample> sample;
  std::optional<CachedStep> cache_entry;
};

/// One unit while it is being compiled: its private folder, its plan, and what each step has left. Whatever
/// compiles in culens does so through this class. Different steps may run on different threads at once.
class Compilation {
public:
  /// Asks the compiler for the plan. If it refuses the command, the plan is that one failed step.
  /// `files_at` is a folder of the caller's to use in place of a new one.
  Compilation(CompileContext& shared, Invocation command, const std::optional<fs::path>& files_at = {});

  /// The same plan in a new folder, with no step run. The compiler is not asked again.
  [[nodiscard]] Compilation twin() const;

  /// Runs a step, or restores its outputs from the context's cache. It stays skipped if one before it failed.
  /// If the plan was not understood, its one step is nvcc, and the steps that nvcc ran are then added to the plan.
  const StepResult& run(int step);
  /// Runs every step in order, on this thread.
  void runAll();
  /// Runs a step on the files that are in the folder now, as after the caller has replaced its input. It neither
  /// asks the cache nor waits for earlier steps.
  const StepResult& runAgain(int step, const std::vector<std::string>& more_arguments,
                             const ProcessLimits& limits);
  /// Takes the results of an nvcc that someone else ran with `arguments` and `keepingFlags(folder())`.
  void adopt(std::vector<std::string> arguments, const ProcessResult& nvcc, double start_ms);

  [[nodiscard]] const fs::path& folder() const { return folder_; }
  [[nodiscard]] bool refused() const { return plan.refusal.has_value(); }
  [[nodiscard]] const DriverTraits& traits() const { return invocation.driver->traits; }
  [[nodiscard]] const StepResult& result(int step) const { return results.at(static_cast<std::size_t>(step)); }
  /// Where a step leaves its time trace, if one was asked for.
  [[nodiscard]] fs::path timeTraceFile(int step) const;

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
  /// Hands over the queued bytes and the steps' new cache entries, for `Store::recordUnit`.
  [[nodiscard]] UnitRecord takeRecord();

  CompileContext& context;
  const Invocation invocation;
  FileStates::Time started_at = FileStates::now(); ///< Before any file was read.
  Plan plan;
  std::vector<StepResult> results; ///< One for each step of the plan.

private:
  Compilation(const Compilation& original, std::unique_ptr<TemporaryFolder> folder);

  void resetResults(double start_ms);
  const StepResult& start(int step, std::vector<std::string> arguments, const ProcessLimits& limits);
  void readWhole(const ProcessResult& nvcc, double start_ms);

  std::unique_ptr<TemporaryFolder> own_folder_;
  fs::path folder_;
  std::vector<fs::path> planning_files_; ///< Those in the folder before any step ran.

  std::mutex mutex_;
  std::set<Digest> kept_;
  std::vector<Blob> blobs_;
};

/// The flags with which nvcc leaves its files and its steps' times in `folder`.
[[nodiscard]] std::vector<std::string> keepingFlags(const fs::path& folder);

/// Throws if a tool may have run out of space in `folder`. That is no fault of the user's code, and what the tool
/// wrote may be cut short.
void requireRoom(const fs::path& folder, const ProcessResult& tool);

/// A process's result as that of a step.
[[nodiscard]] StepResult stepResultOf(const ProcessResult& process, int step, double start_ms);

} // namespace culens

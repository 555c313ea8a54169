#pragma once

// What the command line, the language server and the dashboard call.

#include "analyzer/engine/code_view.h"
#include "analyzer/engine/shards.h"
#include "analyzer/engine/tuner.h"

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
};

/// One project and its database. Several threads may use it at once.
class Engine {
public:
  /// `database` takes the place of the project's own. Nothing is opened until it is needed.
  Engine(const fs::path& folder, const std::optional<fs::path>& database);

  /// Records a run and returns its id.
  std::int64_t analyze(AnalyzeRequest request, Cancellation& cancellation);
  /// Compiles only the kernels that match, and records nothing.
  [[nodiscard]] Assessment previewKernels(AnalyzeRequest request, const std::string& pattern,
                                          Cancellation& cancellation);
  [[nodiscard]] Tuning tune(const Run& run, const KernelResult& result, const TuneRequest& request,
                            Cancellation& cancellation, const ProgressListener& on_progress = {});

  /// The run that `latest`, an id, a label or a git revision names. Of several, the newest that is complete; of a
  /// revision's, the one with the most units.
  [[nodiscard]] std::int64_t resolveRun(const std::string& name);
  /// With occupancy and findings by today's culens.toml, or by that of the run where there is none.
  [[nodiscard]] Assessment assessRun(std::int64_t run, RunLoading loading = {}) {
    return assessLoaded(store().loadRun(run, loading));
  }
  [[nodiscard]] Assessment assessLoaded(Run run) const;

  [[nodiscard]] const Project& project() const { return project_; }
  [[nodiscard]] const fs::path& databaseFile() const { return database_; }
  /// Opens the database. For reading it has to exist.
  [[nodiscard]] Store& store(Database::Access access = Database::Access::read);

private:
  struct Job;
  [[nodiscard]] Job prepare(AnalyzeRequest request) const;

  Project project_;
  fs::path database_;
  FileStates files_;
  std::mutex mutex_;
  std::map<Database::Access, Store> stores_;
};

/// Reads targets as people write them. Throws, with the remedy, at one that is none.
[[nodiscard]] std::vector<Arch> parseArchs(const std::vector<std::string>& names);

} // namespace culens

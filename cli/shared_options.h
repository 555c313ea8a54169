#pragma once
// Options that several subcommands have.

#include "analyzer/engine/engine.h"
#include "cli/command_line.h"

namespace culens {

/// Whether a RUN is a JSON report, as opposed to a stored run.
[[nodiscard]] bool namesReportFile(const std::string& run);

/// `--db`, and the engine of the project that the working folder lies in.
class StoreOption {
public:
  void declare(Options& options);
  [[nodiscard]] Engine& engine();
  /// A RUN: a JSON report file, or what the engine resolves.
  [[nodiscard]] Assessment assess(const std::string& run);
  /// The same, but cached units have the costs from when they were compiled.
  [[nodiscard]] Assessment assessWithCosts(const std::string& run);

  std::optional<fs::path> database;

private:
  std::optional<Engine> engine_;
};

/// The files, `-p`, `--compiler` and `-- FLAGS`.
void declareUnitQuery(Options& options, UnitQuery& query);
/// `-j` and `--timeout`.
void declareJobLimits(Options& options, Figure& jobs, std::optional<double>& timeout_seconds);
/// Takes targets as people write them, and keeps their usual names.
void declareArchs(Options& options, const std::string& help, std::vector<std::string>& archs);

inline const OptionName run_argument{"RUN", "",
                                     "An id, a label, a git revision, `latest` (the default) or a JSON report"};

} // namespace culens

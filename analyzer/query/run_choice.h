#pragma once

// Which run a name means, and which run another is compared with. Every command and the dashboard choose here.

#include "analyzer/model/run.h"

#include <span>

namespace culens {

/// What choosing needs to know from git. This one knows nothing, as for a project without a repository.
class Revisions {
public:
  virtual ~Revisions() = default;

  /// The full id of the commit that a revision names.
  [[nodiscard]] virtual OptionalText commitNamed(const std::string& /*revision*/) { return std::nullopt; }
  /// The nearest first.
  [[nodiscard]] virtual std::vector<std::string> ancestorsOf(const std::string& /*commit*/) { return {}; }
  /// False only if nothing but sources and documents differs between the commit and what the run analyzed. Other
  /// compile commands are then somebody's experiment, and no change of the project.
  [[nodiscard]] virtual bool buildMayDiffer(const std::string& /*commit*/, const RunInfo& /*run*/) { return true; }
};

/// The name that stands for the default base of a run.
inline constexpr const char* default_base_name = "auto";

/// The run that `latest`, an id, a label, a git revision or `auto` names. `runs` are the newest first, and not
/// empty. `head` is the run that the answer will be compared with, if any. Throws, with the remedy, if there is
/// none.
[[nodiscard]] RunChoice chooseRun(std::span<const RunSummary> runs, const std::string& name, const RunInfo* head,
                                  Revisions& revisions);

/// The run to compare `head` with if the user names none: that of its commit if it has uncommitted changes, else
/// that of the nearest earlier commit, else the latest earlier run. Runs that failed, that hold only a part of the
/// project or that were made with other options are taken only if there is no other.
[[nodiscard]] std::optional<RunChoice> chooseBase(std::span<const RunSummary> runs, const RunInfo& head,
                                                  Revisions& revisions);

/// The run of the commit that `chooseRun` gives for a head like `planned`, if analyzing the commit in that way
/// would not make a better one.
[[nodiscard]] Figure reusableRun(std::span<const RunSummary> runs, const std::string& commit,
                                 const RunInfo& planned, Revisions& revisions);

/// The ids of the runs whose totals can be drawn in one line with those of `like`: complete, of sources if it is,
/// and of as much of the project.
[[nodiscard]] std::vector<std::int64_t> runsForTrend(std::span<const RunSummary> runs, const RunInfo& like);

/// Whether `run` has all the flags that the command line and the environment added to `other`.
[[nodiscard]] bool hasFlagsOf(const RunInfo& run, const RunInfo& other);

/// The command line that analyzes one commit with the files and options of another run, and with `options`.
[[nodiscard]] std::string historyCommand(const std::string& revision, const RunInfo& like,
                                         const std::string& options = "");

/// "--arch sm_80 -- -maxrregcount=24". Empty if the command line added nothing to the project's own commands.
[[nodiscard]] std::string optionsText(const RunInfo& run);

} // namespace culens

#pragma once

// Results for a unit in an editor: out of the history at once, and from its unsaved text. Nothing here writes to
// the project's database.

#include "analyzer/live/live_project.h"
#include "analyzer/live/live_result.h"
#include "analyzer/trials/tuner.h"

namespace culens {

/// What all units of one editor share. Several threads may use it at once.
class LiveCache {
public:
  /// A temporary store for steps' outputs. A full one is left to the results that still need it, and goes with
  /// them.
  [[nodiscard]] std::shared_ptr<Store> scratch();

  FileStates files;

private:
  std::mutex mutex_;
  std::shared_ptr<Store> scratch_;
};

struct LiveUnit {
  std::shared_ptr<const LiveProject> project;
  UnitRequest request;
  std::vector<Arch> archs; ///< If any, in place of the command's own targets.
  bool trusted = false;

  [[nodiscard]] bool mayCompile() const { return trusted || !project->needsTrust(); }
  [[nodiscard]] CompileOptions options() const {
    return {.archs = archs, .device_only = true, .timeout_seconds = project->project.settings.timeout_seconds};
  }
};

struct Recollection {
  std::shared_ptr<const LiveSetting> setting;
  std::shared_ptr<const LiveResult> result; ///< Null if the history has nothing of the unit.
  bool same_command = false; ///< Never in a project that is not trusted, whose history may be anyone's.
  bool up_to_date = false;   ///< Compiling the saved files would give just this.
};

[[nodiscard]] Recollection recall(LiveCache& cache, const LiveUnit& unit, Cancellation& cancellation);

/// An overlay of those buffers that differ from their files.
[[nodiscard]] std::shared_ptr<const Overlay> unsavedAmong(Overlay::Texts buffers);

struct LiveCompile {
  Overlay::Texts buffers;
  OptionalText first_arch;
  std::shared_ptr<const LiveSetting> setting;
  std::shared_ptr<const LiveResult> previous; ///< May be null.
  bool previous_is_of_same_text = false;
  /// These two are called on other threads, one call at a time.
  std::function<void(std::shared_ptr<const LiveResult>)> on_partial_result;
  ProgressListener on_progress;
};

/// Runs the unit's device steps, and reports each architecture as it ends. Null if it was cancelled.
[[nodiscard]] std::shared_ptr<const LiveResult>
compileLive(LiveCache& cache, const LiveUnit& unit, const LiveCompile& request, Cancellation& cancellation);

/// Tries launch bounds on one of the result's kernels, in the text that the result is of.
[[nodiscard]] Tuning tuneLive(LiveCache& cache, const LiveUnit& unit, const LiveResult& result,
                              const KernelResult& kernel, Cancellation& cancellation,
                              const ProgressListener& on_progress);

} // namespace culens

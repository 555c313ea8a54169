#pragma once

// Figures for the kernels that an edit reaches, long before the whole unit could be compiled.

#include "analyzer/live/preview.h"
#include "analyzer/project/unit_selection.h"
#include "analyzer/stored/project_database.h"
#include "analyzer/support/cancellation.h"
#include "analyzer/support/overlay.h"

namespace culens {

/// What the user is looking at, which is compiled first. Any part may be absent.
struct PreviewFocus {
  OptionalText file;   ///< Named as in results.
  Figure line;         ///< In the text that the whole unit was compiled from.
  OptionalText kernel; ///< An id, to choose among instantiations.
  OptionalText arch;
};

struct PreviewOutcome {
  int previewed = 0;
  /// Why some kernel that the edit may reach got no figures, so that only the whole unit can tell. For a log: it
  /// is no error of the user's.
  OptionalText fallback;
  /// The edit goes beyond kernels and device functions. It may have added or reordered kernels, which can change
  /// the figures of those that got no preview.
  bool others_may_differ = false;
};

struct PreviewCounts {
  std::int64_t previews = 0;
  std::int64_t fallbacks = 0;
  std::int64_t compared = 0; ///< With a whole compile of the same code.
  std::int64_t disagreements = 0;
};

/// One open unit. It is for one thread at a time, and writes nothing to the store.
class PreviewSession {
public:
  using Buffers = std::shared_ptr<const Overlay>;
  using ArtifactLoader = std::function<std::string(const Digest&)>;

  /// Starts nothing yet. `archs`, if any, take the place of the command's own.
  PreviewSession(ProjectDatabase& runs, fs::path root, UnitRequest unit, std::vector<Arch> archs);
  ~PreviewSession();
  PreviewSession(const PreviewSession&) = delete;
  PreviewSession& operator=(const PreviewSession&) = delete;

  /// Takes a whole compile of these buffers as the state that edits are measured from, and checks the earlier
  /// previews of the same code against it. Returns a sentence on each kernel that disagreed, which is not
  /// previewed again. A unit that failed changes nothing.
  /// `load_artifact` is kept, and gives the PTX of a target, which tells how its kernels are tied.
  std::vector<std::string> settle(const UnitFacts& whole, Buffers buffers, Cancellation& cancellation,
                                  ArtifactLoader load_artifact);

  /// Compiles the kernels whose code differs from the settled state, and those that are tied to them. All others
  /// keep the whole unit's figures. `sources` are the user's files as the buffers show them.
  PreviewOutcome preview(const Buffers& buffers, const PreviewFocus& focus, Cancellation& cancellation,
                         const std::function<void(const Preview&)>& receive,
                         const std::shared_ptr<const SourceTexts>& sources = nullptr);

  [[nodiscard]] PreviewCounts counts() const;

private:
  struct State;
  std::unique_ptr<State> state_;
};

} // namespace culens

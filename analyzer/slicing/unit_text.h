#pragma once

// Keeps the text that cicc reads up to date with an editor's buffers.

#include "analyzer/compile/compilation.h"
#include "analyzer/compile/unit_files.h"
#include "analyzer/formats/macro_trace.h"
#include "analyzer/support/overlay.h"

namespace culens {

/// The user's own preprocessor reads all headers once. After that it is given just the files that changed, with
/// the macros that were defined at that point, for as long as what follows them cannot tell.
class UnitText {
public:
  UnitText(const Compilation& compilation, const PlannedStep& preprocess)
      : compilation_(compilation), step_(preprocess), toolkit_(compilation.plan) {}

  /// Throws if the preprocessor fails or is stopped.
  [[nodiscard]] std::string read(const Overlay& buffers, const ProcessLimits& limits);

  /// Whether the last text was read from these contents.
  [[nodiscard]] bool isOf(const std::vector<SourceFile>& sources) const;

private:
  struct Source {
    std::string text; ///< When all was read.
    Digest digest;
    std::vector<const MacroTrace::Visit*> visits; ///< Those that yielded anything.
    std::optional<bool> stands_alone;             ///< Read alone, it gives what it gave in the unit.
    Digest current;                               ///< Of its present text, which gave `pieces` if it is another.
    std::vector<std::string> pieces;
  };

  void readAll(const Overlay& buffers, const ProcessLimits& limits);
  [[nodiscard]] bool refresh(const fs::path& file, Source& source, const Overlay& buffers,
                             const ProcessLimits& limits) const;
  [[nodiscard]] std::optional<std::vector<std::string>> readAlone(const Source& source, std::string_view text,
                                                                  const ProcessLimits& limits) const;
  [[nodiscard]] std::optional<MacroTrace> trace(const Command& command, const ProcessLimits& limits) const;
  [[nodiscard]] std::string splice() const;

  const Compilation& compilation_;
  const PlannedStep& step_;
  ToolkitFolders toolkit_;
  MacroTrace trace_;
  std::map<fs::path, Source> sources_; ///< The user's files, and any other that is open.
  std::set<fs::path> library_;
};

} // namespace culens

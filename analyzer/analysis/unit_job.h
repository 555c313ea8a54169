#pragma once

#include "analyzer/compile/compilation.h"
#include "analyzer/compile/manifest.h"
#include "analyzer/compile/scheduler.h"
#include "analyzer/compile/unit_files.h"
#include "analyzer/launches/source_index.h"
#include "analyzer/project/unit_selection.h"

namespace culens {

/// Takes one unit from its command to its record: out of the cache, or through the steps of its plan.
class UnitJob {
public:
  /// Called on the scheduler's threads.
  struct Listener {
    std::function<void(double estimated_ms)> on_cache_miss = [](double) {};
    std::function<void(const std::string& activity)> on_step_start = [](const std::string&) {};
    /// The parts add up to the miss's estimate.
    std::function<void(double estimated_ms)> on_step_end = [](double) {};
    /// Once. The record has no unit if the job was cancelled; its slot is the listener's to fill in.
    std::function<void(UnitRecord)> on_end;
  };

  UnitJob(CompileContext& context, UnitRequest request, Listener listener)
      : context_(context), request_(std::move(request)), listener_(std::move(listener)) {}

  /// The job has to outlive the scheduler's run.
  void schedule(Scheduler& scheduler);

  bool lists_early = false; ///< See early_listing.h.

private:
  void lookUp(Scheduler& scheduler);
  void open(Scheduler& scheduler, Invocation invocation);
  void finish(Scheduler& scheduler);
  [[nodiscard]] UnitRecord newRecord(Unit unit) const;

  CompileContext& context_;
  UnitRequest request_;
  Listener listener_;
  Manifest settings_;
  std::string reason_;
  PastCosts past_;
  double estimated_ms_ = 0;
  std::unique_ptr<Compilation> compilation_;
  std::optional<SourceIndex> source_;
  int attempts_ = 0;
  std::map<std::string, Digest> seen_sources_;
};

/// Reads a compile that has ended into a unit.
void readUnit(Compilation& compilation, UnitFiles& files, const std::optional<SourceIndex>& source, Unit& unit);
/// Warns that these files were saved during the compile, and takes out their text, which is not what was compiled.
void disownEditedFiles(const std::set<std::string>& edited, UnitFacts& facts);

/// What compiling the file will take: as much as last time, or else a guess from its size.
[[nodiscard]] double estimateMs(const PastCosts& past, const fs::path& file);

} // namespace culens

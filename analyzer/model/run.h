#pragma once

// One analysis: the facts of its units, and the samples of what compiling them cost on that machine.

#include "analyzer/model/facts.h"

#include <memory>
#include <utility>

namespace culens {

struct KernelPrediction;

/// What one step cost when it really ran. A step that came from the cache has none.
struct Sample {
  int step = 0;
  double start_ms = 0; ///< From the start of the run.
  double wall_ms = 0;
  std::optional<double> cpu_ms;
  Figure peak_rss_bytes;
};

struct KernelTime {
  std::string kernel;
  int target = 0;
  double ptxas_ms = 0;
};

enum class CostKind : std::uint8_t { header, instantiation };
constexpr auto namesOf(CostKind /*tag*/) { return std::array{"header", "template"}; }

/// Front-end time spent on a header or a template, with all that it brings in.
struct FrontEndCost {
  CostKind kind{};
  std::string name;
  int times = 0;
  double wall_ms = 0;
};

struct UnitSamples {
  std::vector<Sample> steps;
  std::vector<KernelTime> kernels;
  std::vector<FrontEndCost> front_end;
  Figure earlier_run; ///< Set if these are not of the unit's own run, where it came from the cache.
};

struct UnitName {
  std::string file;
  OptionalText variant; ///< Tells a file's second and later commands from its first.

  [[nodiscard]] std::string display() const { return variant ? file + " [" + *variant + "]" : file; }
  auto operator<=>(const UnitName&) const = default;
};

/// A unit's facts: its own, or those that it has in common with the units of other runs in memory.
class HeldFacts {
public:
  HeldFacts() = default;
  HeldFacts(UnitFacts own) : own_(std::move(own)) {} // NOLINT(google-explicit-constructor): it is their holder.
  explicit HeldFacts(std::shared_ptr<const UnitFacts> shared) : shared_(std::move(shared)) {}

  const UnitFacts& operator*() const { return shared_ ? *shared_ : own_; }
  const UnitFacts* operator->() const { return &**this; }
  /// Shared ones are copied first.
  UnitFacts& edit() {
    if (shared_)
      own_ = *std::exchange(shared_, nullptr);
    return own_;
  }

private:
  UnitFacts own_;
  std::shared_ptr<const UnitFacts> shared_;
};

struct Unit {
  UnitName name;
  bool cached = false; ///< No compiler was started for it.
  OptionalText reason; ///< Why it was compiled.
  HeldFacts facts;
  UnitSamples samples;
  /// Those that were made for its code, for any launch. Assessing a run picks each kernel's own.
  std::vector<std::shared_ptr<const KernelPrediction>> predictions;
};

/// `recording` is a build under `culens record`, `inspection` a binary that was read, and `merge` joined shards.
enum class RunKind : std::uint8_t { analysis, recording, inspection, merge };
constexpr auto namesOf(RunKind /*tag*/) { return std::array{"analysis", "recording", "inspection", "merge"}; }

struct RunInfo {
  std::int64_t id = 0;
  OptionalText label;
  OptionalText commit;
  OptionalText branch;
  std::optional<bool> dirty;
  bool complete = false; ///< Every unit came to an end, be it a failure.
  std::string started_at;
  std::optional<double> wall_ms;
  std::string root;
  std::string machine;
  std::string processor;
  int jobs = 0;
  bool device_only = false;
  std::string culens_version;
  OptionalText shard; ///< As in `2/4`, until all the shards are merged.
  RunKind kind = RunKind::analysis;
  /// A digest of the compilers, flags and targets, the same in every checkout. Only analyses have one.
  OptionalText configuration;
  OptionalText chosen_archs; ///< As given with --arch.
  OptionalText added_flags;  ///< What the command line and the environment added to the project's commands.
  OptionalText part;         ///< The files and folders that were named, if they are not the whole project.
  bool figures_only = false;
  bool borrowed_commands = false; ///< A past commit, compiled with the commands of a later one.
  OptionalText arguments;         ///< The files and options that chose its units and flags, quoted for a shell.
};

struct Run {
  RunInfo info;
  std::string settings; ///< The text of culens.toml at the time.
  std::vector<Unit> units;
  std::vector<UnitName> unfinished;
};

/// The size of a run, for listing it without loading it.
struct RunCounts {
  std::int64_t units = 0;
  std::int64_t failed_units = 0;
  std::int64_t cached_units = 0;
  std::int64_t kernels = 0;
  std::string contents; ///< Equal for two runs of one database whose units have the same facts. In no report.
};

/// What pruning a store came to.
struct Pruned {
  std::vector<std::int64_t> dropped_runs;
  std::int64_t kept_runs = 0;
  std::int64_t bytes_before = 0;
  std::int64_t bytes_after = 0;
};

struct RunSummary {
  RunInfo info;
  RunCounts counts;
};

/// Which run a name led to, and why.
struct RunChoice {
  std::int64_t id = 0; ///< 0 for a file.
  std::string reason;  ///< Completes "because ...".
  bool made_otherwise =
      false;               ///< As a base it is an experiment: its flags are neither its commit's nor the head's.
  bool had_rivals = false; ///< Other runs are of the same revision.
};

} // namespace culens

#pragma once

// What differs between two runs, or between two architectures. The pointers lead into the two assessments.

#include "analyzer/model/assessment.h"

namespace culens {

struct Access;

/// `renamed` is also a kernel that moved to another unit. `unmeasured` had figures in the base and has none now,
/// though nothing says that it is gone.
enum class ChangeKind : std::uint8_t { added, removed, renamed, changed, unmeasured };
constexpr auto namesOf(ChangeKind /*tag*/) {
  return std::array{"added", "removed", "renamed", "changed", "unmeasured"};
}

/// `renumbered`: the same but for register names and constant offsets.
enum class CodeClass : std::uint8_t { identical, renumbered, reordered, changed };
constexpr auto namesOf(CodeClass /*tag*/) { return std::array{"identical", "renumbered", "reordered", "changed"}; }

/// By spills, occupancy, the predicted cost of accesses, stack and registers, in that order.
enum class Effect : std::uint8_t { worse, neutral, better };
constexpr auto namesOf(Effect /*tag*/) { return std::array{"worse", "neutral", "better"}; }

/// Why one side of a change has no figures, other than that the kernel is not in its source.
enum class Gap : std::uint8_t { failed, unfinished, not_analyzed, not_targeted, no_figures };
constexpr auto namesOf(Gap /*tag*/) {
  return std::array{"failed", "unfinished", "not-analyzed", "not-targeted", "no-figures"};
}

enum class PairedBy : std::uint8_t { identity, name, code, figures };
constexpr auto namesOf(PairedBy /*tag*/) { return std::array{"identity", "name", "code", "figures"}; }

struct Pairing {
  PairedBy by = PairedBy::identity;
  bool certain = true;
  std::optional<double> similarity; ///< From 0 to 1, where code or figures decided.
};

/// A source line of the head with more spill instructions than it had.
struct SpillLine {
  std::string file;
  std::int64_t line = 0;
  int base_instructions = 0;
  int head_instructions = 0;
  int loop_depth = 0;
};

/// A memory access whose predicted cost, as a multiple of its ideal, is another than it was.
struct AccessChange {
  const Access* base = nullptr; ///< Either is null if that side has no such access above its ideal cost.
  const Access* head = nullptr;
  bool worse = false;
  double share = 0;     ///< The difference, as a part of the kernel's work on the side where it costs more.
  bool matters = false; ///< The share is large, whatever values the unknown arguments have.

  [[nodiscard]] const Access& latest() const { return head != nullptr ? *head : *base; }
};

/// What changed in a unit's inputs. A list is absent if a side does not record it.
struct Cause {
  std::optional<std::vector<std::string>> sources; ///< The user's files that differ.
  std::optional<std::vector<std::string>> flags;   ///< Of the compiler's own steps, each after `+` or `-`.
  OptionalText toolkit;                            ///< "12.6.85 → 13.0.88".
  OptionalText host_compiler;

  [[nodiscard]] bool any() const {
    return (sources && !sources->empty()) || (flags && !flags->empty()) || toolkit || host_compiler;
  }
};

/// One kernel on one architecture.
struct KernelChange {
  ChangeKind kind{};
  const KernelResult* base = nullptr; ///< Null if added.
  const KernelResult* head = nullptr; ///< Null if removed, and mostly if unmeasured.
  Effect effect = Effect::neutral;
  std::optional<Pairing> pairing;
  std::optional<CodeClass> code; ///< Absent where a side's code is not at hand.
  std::optional<Gap> gap;        ///< Of the head if `unmeasured`, else of the base.
  bool on_other_archs = false;   ///< Added or removed for this architecture only.
  std::vector<SpillLine> spill_lines;
  std::shared_ptr<const Cause> cause;
  std::vector<AccessChange> accesses; ///< Worst first.

  [[nodiscard]] const KernelResult& latest() const { return head != nullptr ? *head : *base; }
};

/// A finding that only one side has for these kernels.
struct FindingChange {
  const Finding* finding = nullptr;
  std::vector<const KernelResult*> kernels;
};

/// An architecture that these units gained or lost.
struct TargetChange {
  std::string arch;
  bool lost = false;
  std::vector<const Unit*> units; ///< Of the head.
};

/// The device code of an architecture or a unit: cubins without debug sections, and PTX where there is no cubin.
/// Against a baseline file, the kernels' code alone.
struct SizeChange {
  std::string name;
  std::int64_t base_bytes = 0;
  std::int64_t head_bytes = 0;
};

/// The processor time and the peak memory of those of a unit's steps that really ran on both sides.
struct CostChange {
  const Unit* unit = nullptr;    ///< Of the head.
  std::optional<double> base_ms; ///< Absent for a new unit.
  double head_ms = 0;
  Figure base_peak_bytes;
  Figure head_peak_bytes;
  std::optional<double> noise; ///< The share by which history says that its time varies; absent without history.
  bool time_stands_out = false;
  bool memory_stands_out = false;
  const KernelResult* slowest = nullptr; ///< The kernel that gained the most time in ptxas, if that is much of it.
};

/// Where the head and the user's checkout part ways.
struct Circumstances {
  std::vector<std::string> edited_since;       ///< Sources that were saved after the head compiled them.
  std::vector<std::string> differs_in;         ///< Other files that the checkout has otherwise than the head.
  std::vector<std::string> new_files_left_out; ///< CUDA files that are new since the base, and in no unit.
  OptionalText settings_not_applied;           ///< The culens.toml beside the sources, if another one is used.
};

struct Comparison {
  std::shared_ptr<const Assessment> base;
  std::shared_ptr<const Assessment> head;
  OptionalText base_arch; ///< Both are set if two architectures are compared.
  OptionalText head_arch;
  std::vector<KernelChange> changes; ///< Worst first.
  std::int64_t unchanged = 0;
  Cause cause; ///< Of all units together.
  std::vector<FindingChange> new_findings;
  std::vector<FindingChange> resolved_findings;
  std::vector<TargetChange> targets;
  SizeChange size;
  std::vector<SizeChange> size_by_arch;
  std::vector<SizeChange> size_by_unit; ///< Those that differ, the most grown first.
  std::vector<CostChange> costs;        ///< The most grown first.
  // What could not be compared, though no change shows it. All point into the head.
  std::vector<const Unit*> units_left_out_of_base;
  std::vector<const Unit*> units_without_costs; ///< They may have changed, and were not timed on both sides.
  std::vector<const KernelResult*> spills_no_longer_known;
  std::vector<const KernelResult*> launches_no_longer_known;
  std::vector<std::pair<const KernelResult*, std::string_view>> accesses_not_compared; ///< With the reason.
  RunChoice base_choice; ///< Filled in by whoever chose the runs.
  RunChoice head_choice;
  Circumstances circumstances;
  bool head_is_file = false; ///< Its findings are those that the file states, and not by today's settings.
};

} // namespace culens

#pragma once

// What culens.toml says about passing and failing.

#include "analyzer/compare/code_diff.h"
#include "analyzer/model/metrics.h"
#include "analyzer/model/prediction.h"

#include <map>
#include <set>

namespace culens {

/// What a comparison is tested for, beside new findings, which go by their rules' names.
enum class Check : std::uint8_t {
  incomplete_run,
  compile_failed,
  spills_grew,
  occupancy_dropped,
  architecture_lost,
  kernel_unmeasured,
  over_budget,
  code_grew,
  time_grew,
  memory_grew,
  registers_grew,
  stack_grew,
  kernel_removed,
  unused_budget,
  unused_waiver,
  baseline_mismatch,
  not_run,
  access_worse
};
constexpr auto namesOf(Check /*tag*/) {
  return std::array{"incomplete-run",    "compile-failed",    "spills-grew",    "occupancy-dropped",
                    "architecture-lost", "kernel-unmeasured", "over-budget",    "code-grew",
                    "time-grew",         "memory-grew",       "registers-grew", "stack-grew",
                    "kernel-removed",    "unused-budget",     "unused-waiver",  "baseline-mismatch",
                    "not-run",           "access-worse"};
}

struct CheckFacts {
  std::optional<Severity> severity; ///< Without settings. Absent if it is off.
  std::string_view meaning;
  std::string_view remedy;
  bool needs_baseline = true;
};
[[nodiscard]] const CheckFacts& factsOf(Check check);

/// The names of the rules that read a kernel's prediction.
[[nodiscard]] std::vector<std::string> predictedRules();

/// What a check or a waiver is about. A result implies its unit and architecture.
struct Subject {
  const KernelResult* result = nullptr;
  const Unit* unit = nullptr;
  OptionalText arch;
};

/// Each part that is given has to match.
struct Scope {
  OptionalText kernel;
  OptionalText file;
  std::vector<std::string> archs;
  std::int64_t line = 0; ///< In culens.toml.

  [[nodiscard]] bool covers(const Subject& subject) const;
  /// "kernel gemm*, arch sm_90".
  [[nodiscard]] std::string text() const;
};

struct Limit {
  const Metric* metric = nullptr; ///< A least value if its lower is worse, else a most.
  double value = 0;
};

struct InstructionRule {
  std::string pattern;
  CodeForm form{};
  bool required = false;

  /// The first part of the pattern is the mnemonic; the others are modifiers, in any order and letter case.
  [[nodiscard]] bool matches(std::string_view opcode) const;
};

/// The most that any access may cost, as a multiple of its ideal.
struct AccessLimit {
  MemorySpace space{};
  double ratio = 1;
};

struct Budget {
  Scope scope;
  std::vector<Limit> limits;
  std::vector<InstructionRule> instructions;
  Figure max_total_code_bytes;
  std::vector<AccessLimit> accesses;
};

struct Waiver {
  Scope scope;
  std::vector<std::string> checks;
  std::string reason;
};

struct Policy {
  OptionalText baseline;
  std::set<std::string, std::less<>> fail_on;
  std::set<std::string, std::less<>> warn_on;
  std::int64_t spill_tolerance = 0;
  std::optional<double> max_code_growth; ///< As shares of the base.
  std::optional<double> max_time_growth;
  std::optional<double> max_memory_growth;
  std::vector<Budget> budgets;
  std::vector<Waiver> waivers;
  std::map<std::string, std::optional<Severity>, std::less<>> rule_levels; ///< As `Settings::rules`.
  bool names_gpus = false;                                                 ///< Whether [compatibility] has any.

  /// Whether something that can fail is about predictions.
  [[nodiscard]] bool needsPredictions() const;
};

} // namespace culens

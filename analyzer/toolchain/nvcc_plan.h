#pragma once

#include "analyzer/model/facts.h"
#include "analyzer/support/files.h"
#include "analyzer/support/process.h"

namespace culens {

struct PlannedStep {
  Phase phase{};
  OptionalText arch;
  std::vector<std::string> arguments;
  std::vector<fs::path> inputs; ///< These three name only files in the job's folder.
  std::vector<fs::path> outputs;
  std::optional<fs::path> product; ///< The output that the step is for.
  std::vector<int> after;          ///< Always earlier steps.
};

/// An architecture that the plan makes code for, and the steps that do.
struct PlannedTarget {
  std::string arch;
  std::string virtual_arch;
  int ptx_step = 0;         ///< What makes the PTX, whichever the compiler.
  std::optional<int> ptxas; ///< Only a run that makes machine code.
  bool makes_ptx = true;
  bool relocatable = false;
  bool lto = false;            ///< The device link compiles it.
  std::optional<fs::path> ptx; ///< Where it is not the product of `cicc`.
  std::optional<fs::path> ir;
};

struct Plan {
  EnvironmentChanges environment;
  std::vector<PlannedStep> steps;
  std::vector<PlannedTarget> targets;
  OptionalText not_understood;          ///< Why the compiler has to run whole, as one step.
  std::string messages;                 ///< What the compiler said beside its plan.
  std::optional<ProcessResult> refusal; ///< How the compiler ended, if it would not make a plan.

  [[nodiscard]] const PlannedStep& step(int index) const { return steps.at(static_cast<std::size_t>(index)); }
  [[nodiscard]] const PlannedStep* firstStep(Phase phase) const;
  [[nodiscard]] std::string variable(const std::string& name) const;
};

/// Reads what `nvcc --dryrun --keep --keep-dir JOB_FOLDER` prints.
[[nodiscard]] Plan parsePlan(std::string_view dry_run, const fs::path& job_folder, bool device_only);

/// The value of `NAME VALUE` or `NAME=VALUE` among a step's arguments.
[[nodiscard]] OptionalText argumentValue(const std::vector<std::string>& arguments, std::string_view name);

/// Splits a step as the shell would that nvcc hands it to, but expands nothing: `$` and backquotes stay text.
/// LLVM's tokenizer does not fit, as it drops a backslash in quotes where a shell keeps it.
[[nodiscard]] std::vector<std::string> splitStep(std::string_view line);

/// Fills in the steps' files and `after`. The plan is in a valid order, so the first step that names a file writes
/// it and the later ones read it. That holds whatever options a new toolkit adds.
void linkSteps(Plan& plan, const fs::path& job_folder);

} // namespace culens

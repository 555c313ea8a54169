#pragma once

// For a plan that culens does not understand: nvcc runs whole, and says through --time what it did.

#include "analyzer/toolchain/nvcc_plan.h"

namespace culens {

struct TimedStep {
  Phase phase{};
  OptionalText arch;
  std::string description;
  std::vector<fs::path> inputs;
  fs::path output;
  double wall_ms = 0;
};

/// Reads the table that `nvcc --time` writes. A step that failed has no row, and those of a link are left out.
[[nodiscard]] std::vector<TimedStep> parseStepTimes(std::string_view table, const fs::path& job_folder);

/// Copies the command's own output, such as a cubin, from the working folder into the job's, and puts the copy in
/// the table. The build may remove or overwrite the output before culens reads it.
void gatherOutput(const fs::path& table_file, const fs::path& job_folder);

/// Appends the steps that ran, and the targets that they made code for, to a plan whose first step is nvcc.
void addTimedSteps(Plan& plan, const std::vector<TimedStep>& steps, bool relocatable);

} // namespace culens

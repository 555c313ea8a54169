#pragma once

// The baseline that a team commits: only what `check` needs, one result to a line, in an order and with values
// that do not depend on where, when or how it was made.

#include "analyzer/report/json/stated_prediction.h"

namespace culens {

[[nodiscard]] std::string baselineJson(const Assessment& assessment);

/// One line of the file. A figure that is left out is zero, but `registers` and `spills` are then unknown.
struct BaselineResult {
  std::string name;
  std::string arch;
  OptionalText alias; ///< These two give the kernel the short name that it has in a run.
  OptionalText template_arguments;
  OptionalText file;
  bool library = false;
  bool provisional = false;
  Figure registers;
  Figure spills;
  std::int64_t spill_loads = 0;       ///< The part of them that the kernel itself loads.
  std::int64_t total_stack_bytes = 0; ///< Under the key `stack_bytes`.
  std::int64_t shared_bytes = 0;
  std::int64_t barriers = 0;
  Figure code_bytes;
  Figure block;
  LaunchSource block_source = LaunchSource::assumed;
  std::int64_t dynamic_shared = 0;
  LaunchSource dynamic_shared_source = LaunchSource::assumed;
  std::int64_t blocks_per_sm = 0;
  std::vector<std::string> findings; ///< "warning register-spill".
  KeyedFigures figures;
  std::optional<StatedPrediction> prediction;

  [[nodiscard]] JsonSlot member(std::string_view key);
};

struct BaselineUnit {
  std::string file;
  OptionalText variant;
  OptionalText toolkit_version;
  std::vector<std::string> targets;
  std::vector<BaselineResult> results;
  bool launches_read = true;
};

/// A run with the id 0 and `file` as its label; `made` has what the file says of it. Throws at what no baseline
/// holds.
[[nodiscard]] Assessment assessBaseline(const std::vector<BaselineUnit>& units, RunInfo made,
                                        const std::string& file);

} // namespace culens

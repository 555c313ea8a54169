#pragma once

// Where a run's compile time and memory went. Derived from its samples.

#include "analyzer/model/run.h"

namespace culens {

/// The steps of one file, architecture or phase. Times are summed, and absent if none of the steps really ran.
struct CostRow {
  std::string name;
  std::optional<double> wall_ms;
  std::optional<double> cpu_ms;
  Figure peak_rss_bytes;
  Figure code_bytes; ///< Cubins without debug sections, and PTX where a target has nothing else.
};

struct KernelCost {
  std::string kernel;
  std::string name;
  std::string unit;
  std::string arch;
  std::optional<double> ptxas_ms;
  Figure code_bytes;
};

struct PathStep {
  std::string unit;
  Phase phase{};
  OptionalText arch;
  double wall_ms = 0;
};

/// A kernel that several units compile.
struct RepeatedKernel {
  std::string name;
  std::vector<std::string> units;
  std::int64_t extra_code_bytes = 0; ///< Of all copies but the first, on all architectures.
};

/// Lists are costliest first.
struct BuildCost {
  CostRow total;
  std::int64_t untimed_steps = 0;         ///< Came from the cache, so the totals leave them out.
  std::vector<std::int64_t> earlier_runs; ///< Those whose samples stand in for cached units.
  std::vector<CostRow> by_file;
  std::vector<CostRow> by_arch;
  std::vector<CostRow> by_phase;
  std::vector<KernelCost> by_kernel;
  std::vector<PathStep> critical_path; ///< The longest chain of steps: no number of jobs is faster.
  std::vector<RepeatedKernel> repeated_kernels;
  std::vector<FrontEndCost> front_end;
  std::int64_t memory_bytes = 0;
  Figure safe_jobs; ///< So many of the hungriest units fit into `memory_bytes` at once.
};

} // namespace culens

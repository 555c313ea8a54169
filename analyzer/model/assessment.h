#pragma once

// What is derived from a run's facts each time it is read: occupancy and findings.

#include "analyzer/model/run.h"
#include "analyzer/model/short_name.h"

#include <memory>

namespace culens {

struct Bound;
struct Prediction;

/// Where a launch parameter comes from.
enum class LaunchSource : std::uint8_t { launch, config, launch_bounds, assumed };
constexpr auto namesOf(LaunchSource /*tag*/) { return std::array{"launch", "config", "launch_bounds", "assumed"}; }

enum class Limiter : std::uint8_t { warps, registers, shared, blocks, barriers, launch_bounds };
constexpr auto namesOf(Limiter /*tag*/) {
  return std::array{"warps", "registers", "shared", "blocks", "barriers", "launch_bounds"};
}

/// The nearest amount of a resource at which the number of blocks per SM is another.
struct Cliff {
  Limiter resource{};
  std::int64_t change = 0; ///< Negative: use this much less and gain. Positive: use this much more and lose.
  std::int64_t blocks_per_sm = 0;
};

struct Occupancy {
  std::int64_t block = 0;
  LaunchSource block_source = LaunchSource::assumed;
  std::int64_t dynamic_shared = 0;
  LaunchSource dynamic_shared_source = LaunchSource::assumed;
  bool needs_opt_in = false; ///< The block's shared memory is over 48 KiB.
  std::int64_t blocks_per_sm = 0;
  std::int64_t warps_per_sm = 0;
  double fraction = 0;
  std::vector<Limiter> limiters;
  Figure best_block;
  std::optional<double> best_fraction;
  std::vector<Cliff> cliffs;
  bool upper_bound = false; ///< The kernel has dynamic shared memory of unknown size, which was taken as 0.
};

struct RelatedLocation {
  std::string file;
  std::int64_t line = 0;
  std::string message;
};

/// One problem in the source, however many instantiations and architectures show it. `arch`, `kernel` and the
/// message speak of the worst case.
struct Finding {
  std::string rule;
  Severity severity{};
  std::string file;
  Figure line;
  OptionalText arch;
  OptionalText kernel;
  std::string message;
  std::string remedy;
  std::vector<std::string> archs;
  std::vector<std::string> kernels;
  std::vector<RelatedLocation> related;
};

/// A kernel with all that belongs to it. The pointers lead into the assessment's run.
struct KernelResult {
  const Unit* unit = nullptr;
  const Kernel* kernel = nullptr;
  std::optional<Occupancy> occupancy;
  std::optional<double> ptxas_ms;
  std::vector<const Launch*> launches;
  std::vector<const DeviceFunction*> callees;
  std::vector<const Evidence*> evidence;
  const Prediction* prediction = nullptr; ///< Null if none was made for the kernel's launch.
  std::shared_ptr<const Bound> bound;     ///< On a well-known GPU of its architecture. Needs a prediction.
  ShortName short_name;                   ///< `shortNameOf` gives what to show.

  [[nodiscard]] const Target& target() const {
    return unit->facts->targets.at(static_cast<std::size_t>(kernel->target));
  }
};

struct Assessment {
  std::shared_ptr<const Run> run;
  std::vector<KernelResult> kernels;
  std::vector<Finding> findings;  ///< Worst first.
  bool filtered = false;          ///< Some of the run's kernels were left out on request.
  bool preview = false;           ///< Of kernels that were compiled apart from their units. The run is not stored.
  bool later_launches = false;    ///< The `[[launch]]` tables that it rests on were edited after the run.
  std::vector<std::string> notes; ///< What in the settings has no effect on this run.
};

} // namespace culens

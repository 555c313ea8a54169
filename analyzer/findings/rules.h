#pragma once

#include "analyzer/model/assessment.h"

#include <functional>

namespace culens {

enum class Rule : std::uint8_t {
  launch_will_fail,
  register_spill,
  local_memory,
  recursion,
  occupancy_cliff,
  low_occupancy,
  partial_warp,
  double_precision,
  stub_kernel,
  debug_build,
  launch_bounds_ignored,
  wgmma_serialized,
  setmaxnreg_ignored,
  unsupported_gpu
};
constexpr auto namesOf(Rule /*tag*/) {
  return std::array{"launch-will-fail",   "register-spill", "local-memory",          "recursion",
                    "occupancy-cliff",    "low-occupancy",  "partial-warp",          "double-precision",
                    "stub-kernel",        "debug-build",    "launch-bounds-ignored", "wgmma-serialized",
                    "setmaxnreg-ignored", "unsupported-gpu"};
}

struct Site {
  std::string file;
  Figure line;
  auto operator<=>(const Site&) const = default;
};

/// A rule's verdict on one kernel for one architecture. Those with the same rule and `subject` become one finding.
struct Observation {
  Rule rule{};
  Severity severity{};
  const KernelResult* result = nullptr;
  Site subject;
  Site site;
  double weight = 0; ///< Among observations of one severity, the heaviest speaks for the finding.
  std::string message;
  std::string remedy;
  std::vector<RelatedLocation> related;
};

/// The user's line that stands for a kernel: its definition, or what brings a library's kernel in.
[[nodiscard]] Site siteOf(const KernelResult& result);
/// The kernel's name for a message, cut short if it is long.
[[nodiscard]] std::string shortNameOf(const Kernel& kernel);

/// The opt-ins that may apply to a kernel.
using OptIns = std::vector<const SharedOptIn*>;
using OptInLookup = std::function<OptIns(const KernelResult&)>;
[[nodiscard]] OptInLookup findOptIns(const Run& run);

void observeLaunches(const KernelResult& result, const OptIns& opt_ins, std::vector<Observation>& observations);
void observeOccupancy(const KernelResult& result, std::vector<Observation>& observations);
/// `has_real_code`: on some other target, the kernel is no stub.
void observeCode(const KernelResult& result, bool has_real_code, std::vector<Observation>& observations);

[[nodiscard]] bool isStub(const KernelResult& result);

} // namespace culens

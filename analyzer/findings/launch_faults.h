#pragma once

// The ways in which the CUDA runtime refuses a launch. tests/e2e/launches.cu has each, with an H100's answers.

#include "analyzer/findings/rules.h"

namespace culens {

struct LaunchFault {
  std::string cause;
  std::string remedy;
  bool on_every_gpu = false;
  bool from_bounds = false; ///< The block is over the kernel's launch bounds.
};

/// Why the launch fails on the kernel's architecture, if what is known of it says so. A cooperative launch also
/// depends on the number of SMs, `sms`, which only a named GPU has.
[[nodiscard]] std::optional<LaunchFault> findLaunchFault(const Kernel& kernel, const Launch& launch,
                                                         const OptIns& opt_ins, Figure sms = std::nullopt);

/// One observation for each launch that fails, as the source has it or as culens.toml completes it.
[[nodiscard]] std::vector<Observation> launchFailures(const KernelResult& result, const OptIns& opt_ins,
                                                      const Settings& settings, Figure sms = std::nullopt);

} // namespace culens

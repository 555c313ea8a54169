#pragma once

// Which launch a kernel's occupancy is stated for.

#include "analyzer/findings/rules.h"
#include "analyzer/model/settings.h"
#include "analyzer/occupancy/occupancy.h"

namespace culens {

/// The kernel's own part of a block's demand.
[[nodiscard]] BlockDemand demandOf(const Kernel& kernel);
/// Whether a launch with this much dynamic shared memory may have been allowed to pass 48 KiB.
[[nodiscard]] bool mayBeOptedIn(const ArchLimits& arch, const Kernel& kernel, const OptIns& opt_ins,
                                std::int64_t dynamic_shared);

/// At the worst launch in the source; else at the one in the settings, the launch bounds, or an assumed block.
/// Absent if the kernel has no figures or its architecture is unknown.
[[nodiscard]] std::optional<Occupancy> chooseOccupancy(const KernelResult& result, const OptIns& opt_ins,
                                                       const Settings& settings);

} // namespace culens

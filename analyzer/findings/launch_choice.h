#pragma once

// Which launch a kernel's occupancy is stated for.

#include "analyzer/findings/rules.h"
#include "analyzer/occupancy/occupancy.h"

namespace culens {

/// The kernel's own part of a block's demand.
[[nodiscard]] BlockDemand demandOf(const Kernel& kernel);

/// What stands for the launch of a kernel that has none in the source.
[[nodiscard]] inline Launch unseenLaunch() { return {.cluster_x = 1, .cluster_y = 1, .cluster_z = 1}; }
/// The launch with the block and the cluster that the kernel's own attributes fix.
[[nodiscard]] Launch asExecuted(const Kernel& kernel, Launch launch);
/// All the `[[launch]]` tables that match the kernel, with later ones beating earlier ones. `line` is 0 if none
/// does.
[[nodiscard]] ConfiguredLaunch configuredLaunchOf(const KernelResult& result, const Settings& settings);
/// The launch with the configured block and shared memory where it has none, and with the configured grid.
[[nodiscard]] Launch completed(Launch launch, const ConfiguredLaunch& configured);

/// Whether the kernel's limit on dynamic shared memory may be high enough when the launch is made.
[[nodiscard]] bool isSharedAllowed(const ArchLimits& arch, const Kernel& kernel, const Launch& launch,
                                   const OptIns& opt_ins);

/// At the worst launch in the source; else at the one in the settings, the launch bounds, or an assumed block.
/// Absent if the kernel has no figures or its architecture is unknown.
[[nodiscard]] std::optional<Occupancy> chooseOccupancy(const KernelResult& result, const OptIns& opt_ins,
                                                       const Settings& settings);

} // namespace culens

#pragma once

#include "analyzer/compile/compilation.h"
#include "analyzer/compile/scheduler.h"

namespace culens {

/// Has nvdisasm list the cubin that will be predicted as soon as ptxas has made it, so that it runs beside the
/// host steps. `steps` are the tasks of the plan's steps. The new task, if there is one, needs the compilation.
[[nodiscard]] std::optional<Scheduler::TaskId> scheduleListing(Compilation& compilation, Scheduler& scheduler,
                                                               const std::vector<Scheduler::TaskId>& steps);

} // namespace culens

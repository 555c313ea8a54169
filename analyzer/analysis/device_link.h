#pragma once

#include "analyzer/compile/compile_context.h"
#include "analyzer/compile/scheduler.h"
#include "analyzer/model/settings.h"

namespace culens {

/// Runs nvlink over a stored run's relocatable code, once for each link and architecture, and makes the linked
/// figures the kernels' own. What cannot be linked stays provisional, and its target says why.
void linkRun(Store& store, CompileContext& context, std::int64_t run, const Settings& settings, Capacity capacity);

} // namespace culens

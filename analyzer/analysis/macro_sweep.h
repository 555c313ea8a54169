#pragma once

#include "analyzer/analysis/tuner.h"
#include "analyzer/compile/recipe.h"

namespace culens {

/// Adds a trial for each combination of the request's macros. A macro may also change the launch and the
/// template's arguments, so the source is read again for each.
void sweepMacros(CompileContext& context, const Recipe& recipe, const KernelResult& result,
                 const TuneRequest& request, const ProgressListener& on_progress, Tuning& tuning);

} // namespace culens

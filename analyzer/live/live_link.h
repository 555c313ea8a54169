#pragma once

// The device link of a unit that is being edited. The other units' code comes from the history.

#include "analyzer/compile/compile_context.h"
#include "analyzer/live/live_result.h"
#include "analyzer/project/unit_selection.h"

namespace culens {

/// The units of that run whose code went into this unit's links, without their kernels.
[[nodiscard]] std::vector<Unit> linkPartnersOf(Store& history, std::int64_t run, const UnitName& name,
                                               const Settings& settings);

/// Gives the piece's relocatable kernels their linked figures. What cannot be linked stays provisional, and its
/// target says why.
void linkPiece(CompileContext& context, const UnitRequest& request, const LiveSetting& setting, LivePiece& piece);

} // namespace culens

#pragma once

#include "analyzer/project/unit_selection.h"

namespace culens {

/// The units that include the header, directly or not: the one of the same name first, then the most direct. It
/// reads #include lines without preprocessing, so one in a branch that is not taken counts too.
[[nodiscard]] std::vector<const UnitRequest*> includersOf(const fs::path& header,
                                                          const std::vector<UnitRequest>& units);

} // namespace culens

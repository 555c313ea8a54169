#pragma once

// Reads what a unit's steps left into facts and samples.

#include "analyzer/compile/unit_files.h"

namespace culens {

/// Fills in all but what comes from Clang's reading of the source.
void harvest(Compilation& compilation, UnitFiles& files, Unit& unit);

} // namespace culens

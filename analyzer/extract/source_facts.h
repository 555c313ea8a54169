#pragma once

// Joins Clang's reading of a unit to the kernels that nvcc compiled.

#include "analyzer/compile/unit_files.h"
#include "analyzer/launches/source_index.h"

namespace culens {

[[nodiscard]] SourceIndex indexUnit(const Compilation& compilation);

/// Locates the kernels, and adds the launches and opt-ins.
void addSourceFacts(const SourceIndex& index, UnitFiles& files, UnitFacts& facts);

} // namespace culens

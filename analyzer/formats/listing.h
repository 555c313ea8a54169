#pragma once

// Joins a kernel's PTX and SASS to each other and to the source.

#include "analyzer/formats/ptx.h"
#include "analyzer/formats/user_lines.h"

namespace culens {

/// The function itself, then every function of the module that it calls, directly or not.
[[nodiscard]] std::vector<const PtxFunction*> reachableFunctions(const PtxModule& module,
                                                                 const PtxFunction& function);
[[nodiscard]] std::vector<Instruction> listPtx(const PtxModule& module, const PtxFunction& kernel);

/// Totals by line, in order of file and line, without the lines' text.
[[nodiscard]] std::vector<LineCost> costByLine(const Listing& listing, const LineFolding& folding);

} // namespace culens

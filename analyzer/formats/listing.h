#pragma once

// Joins a kernel's PTX and SASS to each other and to the source.

#include "analyzer/formats/ptx.h"

#include <functional>

namespace culens {

/// Whether a file is the user's own, as opposed to a toolkit or system header.
using IsUserFile = std::function<bool(const std::string&)>;

/// The innermost link of an inlining chain that is in the user's files; null if none is. One under the project's
/// root beats one outside it, since a library that is included with -I counts as the user's to the compiler.
[[nodiscard]] const SourceLine* userLineOf(const std::vector<SourceLine>& origin, const IsUserFile& is_user_file);

/// The function itself, then every function of the module that it calls, directly or not.
[[nodiscard]] std::vector<const PtxFunction*> reachableFunctions(const PtxModule& module,
                                                                 const PtxFunction& function);
[[nodiscard]] std::vector<Instruction> listPtx(const PtxModule& module, const PtxFunction& kernel);

/// Which line an instruction counts for, if not the one that `userLineOf` gives.
struct LineFolding {
  bool unfold = false;           ///< The innermost, whoever wrote it.
  std::optional<SourceLine> use; ///< For a library's kernel: the line that stands for all outside the project.
};

/// Totals by line, in order of file and line, without the lines' text.
[[nodiscard]] std::vector<LineCost> costByLine(const Listing& listing, const IsUserFile& is_user_file,
                                               const LineFolding& folding = {});

} // namespace culens

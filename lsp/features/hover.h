#pragma once

#include "lsp/features/markup.h"
#include "lsp/state/file_view.h"

namespace culens::lsp {

/// The figures of a site's kernels. `more_units` include the file and are not among the view's.
void writeKernelHover(Markup& page, const KernelSite& site, std::size_t more_units);

/// What a line became in one kernel. False, with nothing written, if that is nothing.
bool writeLineHover(Markup& page, const Row& row, const Listing& listing, const SourceLine& line, bool stale);

} // namespace culens::lsp

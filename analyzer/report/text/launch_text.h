#pragma once

// A kernel's launches and its occupancy, for `culens show`.

#include "analyzer/model/assessment.h"
#include "analyzer/report/text/page.h"

namespace culens {

/// The occupancy with the launch that it is stated for, and what would change it.
void writeKernelOccupancy(Page& page, const KernelResult& result);
/// `with_advice` adds the cliffs and the best block.
void writeOccupancy(Page& page, const std::string& arch, const Occupancy& occupancy, bool with_advice = true);

/// A row for each line that launches the kernel, and the `[[launch]]` that would give what is not known.
void writeLaunches(Page& page, const KernelResult& result);

} // namespace culens

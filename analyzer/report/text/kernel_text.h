#pragma once

// One kernel in depth.

#include "analyzer/model/assessment.h"
#include "analyzer/model/listing.h"
#include "analyzer/report/text/page.h"

namespace culens {

/// The assessment holds one kernel's results, one for each target. `listings` has one for each of those, or none.
/// `with_code` prints each source line's PTX and SASS, not only their counts.
[[nodiscard]] std::string kernelText(const Assessment& assessment, const std::vector<Listing>& listings,
                                     bool with_code, Terminal terminal);
/// The assessment holds several instantiations of one template.
[[nodiscard]] std::string instantiationsText(const Assessment& assessment, Terminal terminal);
[[nodiscard]] std::string occupancyText(const std::string& arch, const Occupancy& occupancy, Terminal terminal);

} // namespace culens

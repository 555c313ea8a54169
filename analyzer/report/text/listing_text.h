#pragma once

#include "analyzer/model/listing.h"
#include "analyzer/report/text/page.h"

namespace culens {

/// The source lines with what each became, and the instruction mix.
void writeLineCosts(Page& page, const std::string& arch, const Listing& listing);
/// The PTX and the SASS in order, each stretch under the source line that it came from.
void writeCode(Page& page, const std::string& arch, const Listing& listing);

} // namespace culens

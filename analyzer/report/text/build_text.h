#pragma once

#include "analyzer/model/build_cost.h"
#include "analyzer/report/text/page.h"

namespace culens {

/// Each list shows at most `limit` rows.
[[nodiscard]] std::string buildCostText(const RunInfo& run, const BuildCost& cost, std::size_t limit,
                                        Terminal terminal);

} // namespace culens

#pragma once

#include "analyzer/model/build_cost.h"
#include "analyzer/query/short_names.h"
#include "analyzer/report/text/page.h"

namespace culens {

/// Each list shows at most `limit` rows.
[[nodiscard]] std::string buildCostText(const RunInfo& run, const BuildCost& cost, const ShortNameIndex& names,
                                        std::size_t limit, Terminal terminal);

} // namespace culens

#pragma once

#include "analyzer/model/tuning.h"
#include "analyzer/report/text/page.h"

namespace culens {

[[nodiscard]] std::string tuningsText(const std::vector<Tuning>& tunings, Terminal terminal);

} // namespace culens

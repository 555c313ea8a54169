#pragma once

#include "analyzer/model/health.h"
#include "analyzer/report/text/page.h"

namespace culens {

[[nodiscard]] std::string healthText(const std::vector<HealthCheck>& checks, Terminal terminal);

} // namespace culens

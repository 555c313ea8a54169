#include "analyzer/report/text/health_text.h"

#include <fmt/core.h>

namespace culens {

std::string healthText(const std::vector<HealthCheck>& checks, Terminal terminal) {
  constexpr std::array tones{Tone::good, Tone::warning, Tone::error};
  Page page(terminal);
  for (const HealthCheck& check : checks) {
    page.line({{fmt::format("{:<9}", nameOf(check.status)), tones.at(static_cast<std::size_t>(check.status))},
               {fmt::format("{:<15}", check.name), Tone::strong},
               check.found});
    if (check.remedy)
      page.paragraph("To mend: " + *check.remedy, 24);
  }
  return page.text();
}

} // namespace culens

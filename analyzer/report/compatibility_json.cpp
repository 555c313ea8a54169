#include "analyzer/report/compatibility_report.h"

#include "analyzer/report/json_values.h"

namespace culens {

std::string compatibilityJson(const RunInfo& run, const Compatibility& matrix) {
  Json json{{"format_version", report_format_version}, {"run", run.id != 0 ? toJson(run) : Json()}};
  json.update(toJson(matrix));
  return dumpJson(json, 2) + "\n";
}

} // namespace culens

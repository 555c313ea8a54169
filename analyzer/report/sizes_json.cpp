#include "analyzer/report/sizes_report.h"

#include "analyzer/report/json_values.h"

namespace culens {

std::string sizesJson(const RunInfo& run, const CodeSizes& sizes) {
  return dumpJson({{"format_version", report_format_version}, {"run", toJson(run)}, {"sizes", toJson(sizes)}}, 2) +
         "\n";
}

} // namespace culens

#include "analyzer/report/interchange/csv.h"

#include "analyzer/model/metrics.h"
#include "analyzer/support/text.h"

#include <fmt/format.h>

namespace culens {
namespace {

std::string field(std::string text) {
  // A spreadsheet would run such a text as a formula.
  if (text.find_first_of("=+-@\t\r") == 0)
    text.insert(0, "'");
  return text.find_first_of(",\"\r\n") == std::string::npos ? text : "\"" + replaceAll(text, "\"", "\"\"") + "\"";
}

template <class Number>
std::string numberField(const std::optional<Number>& value) {
  return value ? fmt::to_string(*value) : "";
}

} // namespace

std::string kernelsCsv(const std::vector<KernelResult>& kernels) {
  std::string text = "id,name,mangled,unit,variant,file,line,arch,provisional,block_source,limiters";
  for (const Metric& metric : allMetrics())
    text.append(",").append(metric.key);
  text += "\r\n";
  for (const KernelResult& result : kernels) {
    const Kernel& kernel = *result.kernel;
    std::vector<std::string> limiters;
    for (const Limiter limiter : result.occupancy.value_or(Occupancy()).limiters)
      limiters.emplace_back(nameOf(limiter));
    std::vector<std::string> fields{field(kernel.id),
                                    field(kernel.name),
                                    field(kernel.mangled),
                                    field(result.unit->name.file),
                                    field(result.unit->name.variant.value_or("")),
                                    field(kernel.file.value_or("")),
                                    numberField(kernel.line),
                                    field(kernel.arch),
                                    kernel.provisional ? "true" : "false",
                                    std::string(result.occupancy ? nameOf(result.occupancy->block_source) : ""),
                                    join(limiters, " ")};
    for (const Metric& metric : allMetrics())
      fields.push_back(numberField(metric.read(result)));
    text += join(fields, ",") + "\r\n";
  }
  return text;
}

} // namespace culens

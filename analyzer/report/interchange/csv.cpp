#include "analyzer/report/interchange/csv.h"

#include "analyzer/findings/access_costs.h"
#include "analyzer/model/metrics.h"
#include "analyzer/support/text.h"

#include <fmt/format.h>

namespace culens {
namespace {

/// The one column of text among the metrics has a fixed place, so that new metrics do not move it.
constexpr std::string_view mix_follows = "hot_loop_instructions";

template <class Number>
std::string numberField(const std::optional<Number>& value) {
  return value ? fmt::to_string(*value) : "";
}

} // namespace

std::string csvField(std::string text) {
  // A spreadsheet would run such a text as a formula.
  if (text.find_first_of("=+-@\t\r") == 0)
    text.insert(0, "'");
  return text.find_first_of(",\"\r\n") == std::string::npos ? text : "\"" + replaceAll(text, "\"", "\"\"") + "\"";
}

std::string kernelsCsv(const std::vector<KernelResult>& kernels) {
  std::string text = "id,name,mangled,unit,variant,file,line,arch,provisional,block_source,limiters";
  for (const Metric& metric : allMetrics())
    text.append(",").append(metric.key).append(metric.key == mix_follows ? ",hot_loop" : "");
  text += "\r\n";
  for (const KernelResult& result : kernels) {
    const Kernel& kernel = *result.kernel;
    std::vector<std::string> limiters;
    for (const Limiter limiter : result.occupancy.value_or(Occupancy()).limiters)
      limiters.emplace_back(nameOf(limiter));
    std::vector<std::string> fields{csvField(kernel.id),
                                    csvField(kernel.name),
                                    csvField(kernel.mangled),
                                    csvField(result.unit->name.file),
                                    csvField(result.unit->name.variant.value_or("")),
                                    csvField(kernel.file.value_or("")),
                                    numberField(kernel.line),
                                    csvField(kernel.arch),
                                    kernel.provisional ? "true" : "false",
                                    std::string(result.occupancy ? nameOf(result.occupancy->block_source) : ""),
                                    join(limiters, " ")};
    for (const Metric& metric : allMetrics()) {
      fields.push_back(numberField(metric.read(result)));
      if (metric.key == mix_follows)
        fields.push_back(result.prediction != nullptr && result.prediction->hot_loop
                             ? csvField(loopText(*result.prediction->hot_loop))
                             : "");
    }
    text += join(fields, ",") + "\r\n";
  }
  return text;
}

} // namespace culens

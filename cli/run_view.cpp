#include "cli/run_view.h"

#include <unistd.h>

#include <cstdio>

#include "analyzer/report/interchange/csv.h"
#include "analyzer/report/json/json_report.h"
#include "analyzer/report/text/run_text.h"

namespace culens {

void RunView::declare(Options& options) {
  output.declare(options, {"text", "json", "csv", "trace"});
  options.text({"--filter", "PATTERN", "Show only kernels of this name; * is any text"}, filter.name);
  options.text({"--file", "PATTERN", "Show only kernels defined or compiled in such files"}, filter.file);
  options.repeated({"--where", "TEST", "Show only kernels that pass, as in 'registers>64' or 'occupancy<50%'"},
                   true, [this](const std::string& test) { filter.conditions.push_back(Condition::parse(test)); });
  options.custom({"--sort", "KEY", "worst (the default), name, file, or a figure such as registers"},
                 [this](const std::string& key) {
                   std::vector<KernelResult> none;
                   sortKernels(none, key); // A wrong key is refused before anything is compiled.
                   order = key;
                 });
  options.integer({"--limit", "N", "Show so many rows of each list in text"}, 1, INT32_MAX, limit);
  options.flag("--all", "Show all rows and messages", all);
  options.flag("--expand", "Give each instantiation of a template a row", expand);
  options.flag("--explain", "Say on standard error why each unit was compiled, and which of its steps ran",
               explain);
}

std::size_t RunView::rowLimit(std::size_t usual) const {
  if (all)
    return SIZE_MAX;
  return limit ? static_cast<std::size_t>(*limit) : usual;
}

void RunView::print(Assessment assessment, const std::string& preface) const {
  applyFilter(assessment, filter);
  sortKernels(assessment.kernels, order);
  if (explain)
    std::fputs(explanationText(*assessment.run, terminalAt(STDERR_FILENO)).c_str(), stderr);
  if (output.format == "json") {
    output.write(reportJson(assessment));
  } else if (output.format == "csv") {
    output.write(kernelsCsv(assessment.kernels));
  } else if (output.format == "trace") {
    output.write(traceJson(*assessment.run));
  } else {
    RunTextOptions options;
    options.table = {expand, rowLimit(options.table.limit), findMetric(order)};
    if (options.table.extra == nullptr && !filter.conditions.empty())
      options.table.extra = filter.conditions.front().metric;
    options.message_limit = rowLimit(options.message_limit);
    output.write(preface + reportText(assessment, options, output.terminal()));
  }
}

} // namespace culens

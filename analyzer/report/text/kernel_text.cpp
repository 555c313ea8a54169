#include "analyzer/report/text/kernel_text.h"

#include "analyzer/findings/rules.h"
#include "analyzer/model/metrics.h"
#include "analyzer/query/kernel_pattern.h"
#include "analyzer/report/text/kernel_table.h"
#include "analyzer/report/text/launch_text.h"
#include "analyzer/report/text/listing_text.h"
#include "analyzer/report/text/phrases.h"
#include "analyzer/report/text/prediction_text.h"
#include "analyzer/support/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace culens {
namespace {

using enum Column::Kind;

void writeFigures(Page& page, const std::vector<KernelResult>& results) {
  std::vector<Column> columns{{"Arch", word}};
  std::vector<Row> rows;
  rows.reserve(results.size());
  for (const KernelResult& result : results)
    rows.push_back({result.kernel->arch});
  for (const Metric& metric : allMetrics()) {
    if (metric.key == "spills" || metric.key == "block" || metric.lower_is_worse || metric.predicted)
      continue;
    columns.push_back({std::string(metric.heading)});
    for (std::size_t index = 0; index < results.size(); ++index)
      rows[index].emplace_back(metricText(metric, results[index]));
  }
  page.gap();
  page.table(columns, rows);
  if (results.front().kernel->provisional)
    page.paragraph({"Provisional: with -rdc, the device link may change these figures.", Tone::warning});
  for (const KernelResult& result : results)
    if (const OptionalText& note = result.target().note)
      page.paragraph({fmt::format("{} is {}: {}.", result.kernel->arch,
                                  result.kernel->registers ? "provisional" : "not measured", *note),
                      Tone::faint});
}

void writeKernelFindings(Page& page, const Assessment& assessment) {
  if (!assessment.findings.empty())
    page.heading("Findings");
  for (const Finding& finding : assessment.findings)
    writeFinding(page, finding, true);
}

void writeCallees(Page& page, const std::vector<KernelResult>& results) {
  std::vector<Row> rows;
  for (const KernelResult& result : results)
    for (const DeviceFunction* callee : result.callees)
      rows.push_back({callee->name, callee->arch, figureText(callee->spill_stores),
                      figureText(callee->spill_loads), figureText(callee->stack_bytes),
                      figureText(callee->code_bytes), placeText(callee->file, callee->line)});
  if (rows.empty())
    return;
  page.heading("Calls that are not inlined");
  page.table({{"Function", name},
              {"Arch", word},
              {"Spill stores"},
              {"Spill loads"},
              {"Stack"},
              {"Code"},
              {"Defined at", path, 1}},
             rows);
}

} // namespace

std::string kernelText(const Assessment& assessment, const std::vector<Listing>& listings, bool with_code,
                       Terminal terminal) {
  Page page(terminal);
  const KernelResult& first = assessment.kernels.at(0);
  const Kernel& kernel = *first.kernel;
  constexpr std::size_t longest_name = 200;
  const bool shortened = kernel.name.size() > longest_name;
  page.paragraph({shortened ? shortNameOf(first) : kernel.name, Tone::strong});
  std::vector<Row> about{{"Defined at", kernel.file ? placeText(kernel.file, kernel.line) : "not located"},
                         {"Unit", first.unit->name.display()},
                         shortened ? Row{"Name", fmt::format("{}<…>; --format json has all {} characters",
                                                             kernel.family, kernel.name.size())}
                                   : Row{"Symbol", kernel.mangled},
                         {"Id", kernel.id}};
  if (kernel.use_file)
    about.insert(about.begin(), {"Used at", placeText(kernel.use_file, kernel.use_line)});
  if (kernel.max_threads)
    about.push_back({"Bounds", fmt::format("__launch_bounds__({}{})", *kernel.max_threads,
                                           kernel.min_blocks ? ", " + figureText(kernel.min_blocks) : "")});
  for (const Row& row : about)
    page.line({{fmt::format("{:<12}", row[0].text), Tone::faint}, row[1]});
  writeFigures(page, assessment.kernels);

  for (const KernelResult& result : assessment.kernels)
    if (result.occupancy) {
      page.gap();
      writeKernelOccupancy(page, result);
    }
  writeLaunches(page, first);
  writeCallees(page, assessment.kernels);
  for (const KernelResult& result : assessment.kernels)
    writePredictionInBrief(page, result);
  writeKernelFindings(page, assessment);
  for (std::size_t index = 0; index < listings.size(); ++index)
    (with_code ? writeCode : writeLineCosts)(page, assessment.kernels[index].kernel->arch, listings[index]);
  return page.text();
}

std::string instantiationsText(const Assessment& assessment, Terminal terminal) {
  Page page(terminal);
  const Kernel& first = *assessment.kernels.at(0).kernel;
  page.paragraph(
      {first.family + (first.file ? ", defined at " + placeText(first.file, first.line) : ""), Tone::strong});
  page.gap();
  writeKernelTable(page, assessment.kernels, {.expand = true, .limit = SIZE_MAX});
  page.paragraph({"`culens show ID` shows one of them in depth.", Tone::faint});
  writeKernelFindings(page, assessment);
  return page.text();
}

std::string occupancyText(const std::string& arch, const Occupancy& occupancy, Terminal terminal) {
  Page page(terminal);
  writeOccupancy(page, arch, occupancy);
  if (occupancy.needs_opt_in)
    page.paragraph(
        {"This assumes the opt-in to more than 48 KiB of shared memory, by cudaFuncSetAttribute.", Tone::warning});
  return page.text();
}

} // namespace culens

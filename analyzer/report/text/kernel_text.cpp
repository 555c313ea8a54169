#include "analyzer/report/text/kernel_text.h"

#include "analyzer/model/metrics.h"
#include "analyzer/query/kernel_pattern.h"
#include "analyzer/report/text/kernel_table.h"
#include "analyzer/report/text/listing_text.h"
#include "analyzer/report/text/phrases.h"
#include "analyzer/report/text/prediction_text.h"
#include "analyzer/support/text.h"

#include <fmt/core.h>

#include <algorithm>

namespace culens {
namespace {

using enum Column::Kind;

std::string launchText(const Occupancy& occupancy) {
  return fmt::format("{} a block ({}) and {} of dynamic shared memory ({})", counted(occupancy.block, "thread"),
                     launchSourceText(occupancy.block_source), counted(occupancy.dynamic_shared, "byte"),
                     launchSourceText(occupancy.dynamic_shared_source));
}

void writeOccupancy(Page& page, const std::string& arch, const Occupancy& occupancy) {
  if (occupancy.blocks_per_sm == 0)
    page.line({{arch + ": ", Tone::strong},
               {"cannot launch", Tone::error},
               "; over the limit on " + limitersText(occupancy)});
  else
    page.line({{arch + ": ", Tone::strong},
               fmt::format("{} occupancy, {} and {} per SM; limited by {}", percentText(occupancy.fraction),
                           counted(occupancy.blocks_per_sm, "block"), counted(occupancy.warps_per_sm, "warp"),
                           limitersText(occupancy))});
  for (const Cliff& cliff : occupancy.cliffs)
    page.paragraph(cliffText(cliff), 2);
  if (occupancy.best_block && occupancy.best_fraction)
    page.paragraph(fmt::format("the best block size is {}, at {}", *occupancy.best_block,
                               percentText(*occupancy.best_fraction)),
                   2);
}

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

void writeLaunches(Page& page, const std::vector<const Launch*>& launches) {
  const auto known = [](Figure figure) { return figure ? std::to_string(*figure) : "?"; };
  std::vector<Row> rows;
  rows.reserve(launches.size());
  for (const Launch* launch : launches)
    rows.push_back(
        {placeText(launch->file, launch->line),
         fmt::format("{}×{}×{}", known(launch->block_x), known(launch->block_y), known(launch->block_z)),
         known(launch->dynamic_shared)});
  if (rows.empty())
    return;
  page.heading("Launches (? is only known at run time)");
  page.table({{"At", path}, {"Block"}, {"Dynamic shared"}}, rows);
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
  page.paragraph({kernel.name, Tone::strong});
  std::vector<Row> about{{"Defined at", kernel.file ? placeText(kernel.file, kernel.line) : "not located"},
                         {"Unit", first.unit->name.display()},
                         {"Symbol", kernel.mangled},
                         {"Id", kernel.id}};
  if (kernel.use_file)
    about.push_back({"Used at", placeText(kernel.use_file, kernel.use_line)});
  if (kernel.max_threads)
    about.push_back({"Bounds", fmt::format("__launch_bounds__({}{})", *kernel.max_threads,
                                           kernel.min_blocks ? ", " + figureText(kernel.min_blocks) : "")});
  for (const Row& row : about)
    page.line({{fmt::format("{:<12}", row[0].text), Tone::faint}, row[1]});
  writeFigures(page, assessment.kernels);

  for (const KernelResult& result : assessment.kernels)
    if (result.occupancy) {
      page.gap();
      writeOccupancy(page, result.kernel->arch, *result.occupancy);
      page.paragraph({"at " + launchText(*result.occupancy), Tone::faint}, 2);
    }
  writeLaunches(page, first.launches);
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

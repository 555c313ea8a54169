#include "analyzer/report/text/build_text.h"

#include "analyzer/report/text/phrases.h"
#include "analyzer/support/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace culens {
namespace {

using enum Column::Kind;

template <class T, class MakeRow>
void writeList(Page& page, const std::vector<Column>& columns, const std::vector<T>& items, std::size_t limit,
               const MakeRow& make_row) {
  if (items.empty())
    return;
  std::vector<Row> rows;
  std::transform(items.begin(), items.begin() + static_cast<std::ptrdiff_t>(std::min(limit, items.size())),
                 std::back_inserter(rows), make_row);
  page.gap();
  page.table(columns, rows);
  writeRest(page, items.size(), limit);
}

void writeAdvice(Page& page, const BuildCost& cost) {
  double path_ms = 0;
  std::vector<std::string> steps;
  for (const PathStep& step : cost.critical_path) {
    path_ms += step.wall_ms;
    steps.push_back(
        fmt::format("{}{} {}", nameOf(step.phase), step.arch ? " " + *step.arch : "", durationText(step.wall_ms)));
  }
  page.gap();
  if (!steps.empty())
    page.paragraph(fmt::format("Critical path: {} in {}, which no number of jobs shortens: {}.",
                               durationText(path_ms), cost.critical_path.front().unit, join(steps, " → ")));
  const auto measured =
      std::ranges::count_if(cost.by_file, [](const CostRow& file) { return file.peak_rss_bytes.has_value(); });
  const std::string memory = bytesText(cost.memory_bytes);
  if (cost.safe_jobs >= measured)
    page.paragraph(fmt::format(
        "Memory: any -j is safe in {}, as all these units fit at once (--memory asks for another size).", memory));
  else if (cost.safe_jobs == 0)
    page.paragraph({fmt::format("Memory: not even -j 1 is safe in {}; one step takes {}.", memory,
                                bytesText(cost.total.peak_rss_bytes)),
                    Tone::error});
  else if (cost.safe_jobs)
    page.paragraph(fmt::format("Memory: -j {} is safe in {}, even if the hungriest units peak together.",
                               *cost.safe_jobs, memory));
}

} // namespace

std::string buildCostText(const RunInfo& run, const BuildCost& cost, const ShortNameIndex& names,
                          std::size_t limit, Terminal terminal) {
  Page page(terminal);
  page.paragraph({fmt::format("The steps of {} took {} in all, with -j {} on {} ({}).", runText(run),
                              durationText(cost.total.wall_ms), run.jobs, run.machine, run.processor),
                  Tone::strong});
  if (!cost.earlier_runs.empty())
    page.paragraph({fmt::format("Cached units have the times from when they were compiled, in run {}.",
                                fmt::join(cost.earlier_runs, ", ")),
                    Tone::warning});
  if (cost.untimed_steps > 0)
    page.paragraph({fmt::format("{} came from the cache, untimed: `culens analyze --no-cache` times all.",
                                counted(cost.untimed_steps, "step")),
                    Tone::warning});

  const auto cost_row = [&](const CostRow& row) -> Row {
    return {row.name,
            durationText(row.wall_ms),
            row.wall_ms && cost.total.wall_ms > 0 ? percentText(*row.wall_ms / cost.total.wall_ms.value_or(1))
                                                  : "-",
            durationText(row.cpu_ms),
            bytesText(row.peak_rss_bytes),
            row.code_bytes ? bytesText(row.code_bytes) : ""};
  };
  const auto columns = [](const char* subject, const char* code) -> std::vector<Column> {
    return {{subject, path}, {"Time"}, {"Share"}, {"CPU", number, 1}, {"Peak memory"}, {code}};
  };
  writeList(page, columns("File", "Code"), cost.by_file, limit, cost_row);
  writeList(page, columns("Architecture", "Code"), cost.by_arch, SIZE_MAX, cost_row);
  writeList(page, columns("Phase", ""), cost.by_phase, SIZE_MAX, cost_row);
  writeList(page, {{"Kernel", name}, {"Arch", word}, {"In ptxas"}, {"Code"}, {"Unit", path, 1}}, cost.by_kernel,
            limit, [&](const KernelCost& kernel) -> Row {
              return {names.of(kernel.name), kernel.arch, durationText(kernel.ptxas_ms),
                      bytesText(kernel.code_bytes), kernel.unit};
            });
  writeList(page, {{"Compiled in several units", name}, {"Copies"}, {"Extra code"}, {"Units", name, 1}},
            cost.repeated_kernels, limit, [&](const RepeatedKernel& kernel) -> Row {
              return {names.of(kernel.name), figureText(kernel.units.size()), bytesText(kernel.extra_code_bytes),
                      join(kernel.units, ", ")};
            });
  for (const CostKind kind : {CostKind::header, CostKind::instantiation}) {
    std::vector<FrontEndCost> parts;
    std::ranges::copy_if(cost.front_end, std::back_inserter(parts),
                         [&](const FrontEndCost& part) { return part.kind == kind; });
    const Column subject =
        kind == CostKind::header ? Column{"Header, with what it includes", path} : Column{"Template", name};
    writeList(page, {subject, {"In cicc"}, {"Times"}}, parts, limit, [](const FrontEndCost& part) -> Row {
      return {part.name, durationText(part.wall_ms), figureText(part.times)};
    });
  }
  writeAdvice(page, cost);
  return page.text();
}

} // namespace culens

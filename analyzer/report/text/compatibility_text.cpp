#include "analyzer/report/text/compatibility_text.h"

#include "analyzer/report/text/phrases.h"
#include "analyzer/support/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace culens {
namespace {

Span cellText(const SupportCell& cell) {
  constexpr std::array words{"native", "JIT", "stub", "fails", "no image", "unknown"};
  const std::string word = words.at(static_cast<std::size_t>(cell.support));
  if (cell.gap)
    return {word, Tone::error};
  if (cell.support == Support::stub)
    return {word, Tone::faint};
  if (cell.reason)
    return {word + "?", Tone::warning};
  return {word, cell.support == Support::jit ? Tone::notice : Tone::good};
}

/// Instantiations of a template that fare alike.
struct Group {
  const KernelSupport* first = nullptr;
  std::string short_name;
  Row cells;
  int kernels = 0;

  [[nodiscard]] std::string name() const {
    return kernels > 1 ? fmt::format("{}× {}<…>", kernels, baseOfShortName(short_name)) : short_name;
  }
};

std::vector<Group> groupKernels(const Compatibility& matrix, const ShortNameIndex& names, bool expand) {
  std::vector<Group> groups;
  std::map<std::tuple<std::string, std::string_view, std::string>, std::size_t> positions;
  for (const KernelSupport& kernel : matrix.kernels) {
    Row cells;
    std::string pattern;
    for (const SupportCell& cell : kernel.cells)
      pattern += cells.emplace_back(cellText(cell)).text;
    const std::string name = names.of(kernel.name);
    const auto [entry, is_new] =
        positions.try_emplace({expand ? kernel.id : baseOfShortName(name), kernel.unit, pattern}, groups.size());
    if (is_new)
      groups.push_back({&kernel, name, std::move(cells)});
    ++groups[entry->second].kernels;
  }
  return groups;
}

void writeMatrix(Page& page, const Compatibility& matrix, const std::vector<Group>& groups, std::size_t limit) {
  std::vector<Column> columns{{"Kernel", Column::Kind::name}};
  std::vector<Row> rows(1, Row(1));
  for (const GpuSupport& gpu : matrix.gpus) {
    columns.push_back({gpu.name + (gpu.required ? "*" : ""), Column::Kind::word});
    rows.front().emplace_back(gpu.arch, Tone::faint);
  }
  columns.push_back({"In", Column::Kind::path, 1});
  for (const Group& group : std::span(groups).first(std::min(groups.size(), limit))) {
    Row& row = rows.emplace_back(Row{{group.name(), Tone::strong}});
    row.insert(row.end(), group.cells.begin(), group.cells.end());
    row.emplace_back(UnitName{group.first->unit, group.first->variant}.display(), Tone::faint);
  }
  page.table(columns, rows);
  if (groups.size() > limit)
    page.paragraph(
        {fmt::format("… and {} more: --all lists them, and --filter narrows them.", groups.size() - limit),
         Tone::faint});
  std::string legend = "JIT: the driver compiles PTX at the first use.";
  if (std::ranges::count(matrix.gpus, true, &GpuSupport::required) > 0)
    legend += "  * required.";
  page.paragraph({legend, Tone::faint});
}

/// Each reason once, with the GPUs that it holds for and the first kernel that has it.
void writeReasons(Page& page, const Compatibility& matrix, const std::vector<Group>& groups, std::size_t limit) {
  struct Reason {
    std::string_view text;
    std::vector<std::string> gpus;
    const Group* first = nullptr;
    int kernels = 0;
  };
  std::vector<Reason> reasons;
  std::map<std::pair<std::string_view, std::vector<std::string>>, std::size_t> positions;
  for (const Group& group : groups) {
    std::map<std::string_view, std::vector<std::string>> gpus_by_reason;
    for (std::size_t column = 0; const SupportCell& cell : group.first->cells) {
      if (cell.reason && (cell.gap || cell.support != Support::stub))
        gpus_by_reason[*cell.reason].push_back(matrix.gpus[column].name);
      ++column;
    }
    for (const auto& [text, gpus] : gpus_by_reason) {
      const auto [entry, is_new] = positions.try_emplace({text, gpus}, reasons.size());
      if (is_new)
        reasons.push_back({text, gpus, &group});
      reasons[entry->second].kernels += group.kernels;
    }
  }

  if (!reasons.empty())
    page.heading("Why");
  for (const Reason& reason : std::span(reasons).first(std::min(reasons.size(), limit)))
    page.paragraph(fmt::format("{} on {}: {}",
                               reason.kernels > reason.first->kernels ? counted(reason.kernels, "kernel")
                                                                      : cutToWidth(reason.first->name(), 60),
                               join(reason.gpus, ", "), reason.text));
  writeRest(page, reasons.size(), limit);
}

void writeSummary(Page& page, const Compatibility& matrix) {
  std::vector<std::string> served;
  std::vector<std::string> gaps;
  for (const GpuSupport& gpu : matrix.gpus) {
    if (gpu.gaps == 0)
      served.push_back(gpu.name);
    else
      gaps.push_back(fmt::format("{} on {}", gpu.gaps, gpu.name));
  }
  std::string summary = counted(std::ssize(matrix.kernels), "kernel") + ".";
  if (!served.empty() && !matrix.kernels.empty())
    summary += fmt::format(" No gap on {}.", join(served, ", "));
  if (!gaps.empty())
    summary += fmt::format(" Gaps: {}.", join(gaps, ", "));
  page.gap();
  if (!matrix.unmeasured.empty())
    page.paragraph(
        {"Kernels may be missing, as these have no finished code: " + join(matrix.unmeasured, ", "), Tone::error});
  page.paragraph(summary);
}

} // namespace

std::string compatibilityText(const Compatibility& matrix, const ShortNameIndex& names,
                              const CompatibilityTextOptions& options, Terminal terminal) {
  Page page(terminal);
  const std::vector<Group> groups = groupKernels(matrix, names, options.expand);
  if (!groups.empty())
    writeMatrix(page, matrix, groups, options.limit);
  writeReasons(page, matrix, groups, options.limit);
  if (matrix.advice) {
    page.heading("Targets that add " + join(matrix.advice->add, ", "));
    // Not wrapped, so that they can be copied.
    page.line({"  " + join(matrix.advice->gencode, " ")});
    page.line({fmt::format("  -DCMAKE_CUDA_ARCHITECTURES=\"{}\"", matrix.advice->cuda_architectures)});
    if (contains(matrix.advice->cuda_architectures, "a-"))
      page.paragraph(
          {"Instructions that another generation lacks, such as wgmma, need a test of __CUDA_ARCH__ around them.",
           Tone::faint},
          2);
  }
  writeSummary(page, matrix);
  return page.text();
}

} // namespace culens

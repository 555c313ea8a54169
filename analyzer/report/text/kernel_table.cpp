#include "analyzer/report/text/kernel_table.h"

#include "analyzer/findings/rules.h"
#include "analyzer/model/arch.h"
#include "analyzer/query/short_names.h"
#include "analyzer/report/text/phrases.h"
#include "analyzer/support/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

namespace culens {
namespace {

struct KernelGroup {
  const KernelResult* first = nullptr;
  std::set<std::string_view> names;
  std::map<std::string_view, const KernelResult*, decltype(&archBefore)> by_arch{archBefore};
};

/// A library's kernel stands at the user's line.
std::string shownPlaceOf(const Kernel& kernel) {
  return kernel.use_file ? placeText(kernel.use_file, kernel.use_line) : placeText(kernel.file, kernel.line);
}

std::string baseNameOf(const KernelResult& result) {
  return std::string(result.short_name.base().empty() ? result.kernel->family : result.short_name.base());
}

std::vector<KernelGroup> groupKernels(const std::vector<KernelResult>& kernels, bool expand) {
  std::vector<KernelGroup> groups;
  std::map<std::tuple<std::string_view, std::string, std::string>, std::size_t> positions;
  for (const KernelResult& result : kernels) {
    const Kernel& kernel = *result.kernel;
    const auto [entry, is_new] = positions.try_emplace(
        {expand ? kernel.id : kernel.family, baseNameOf(result), shownPlaceOf(kernel)}, groups.size());
    KernelGroup& group = is_new ? groups.emplace_back(KernelGroup{&result}) : groups[entry->second];
    group.names.insert(kernel.name);
    group.by_arch.emplace(kernel.arch, &result);
  }
  return groups;
}

Span amount(Figure figure, Tone if_any) { return {figureText(figure), figure > 0 ? if_any : Tone::faint}; }

class TableWriter {
public:
  explicit TableWriter(const KernelTableOptions& options) : options_(options) {
    using enum Column::Kind;
    columns_ = {{"Kernel", name},     {"Arch", word},         {"Regs"},  {"Spills"},
                {"Stack", number, 2}, {"Shared", number, 1},  {"Block"}, {"Blocks/SM", number, 3},
                {"Occupancy"},        {"Limited by", word, 4}};
    has_extra_ =
        options.extra != nullptr && std::ranges::count(columns_, options.extra->heading, &Column::heading) == 0;
    if (has_extra_)
      columns_.push_back({std::string(options.extra->heading)});
    columns_.push_back(options.expand ? Column{"Id", word} : Column{"Defined at", path, 5});
  }

  void write(Page& page, const std::vector<KernelGroup>& groups) {
    std::size_t shown = 0;
    for (; shown < groups.size() && rows_.size() < options_.limit; ++shown)
      addGroup(groups[shown]);
    page.table(columns_, rows_);
    if (shown < groups.size())
      page.paragraph({fmt::format("… and {} more: --all lists them, and --filter, --file and --where narrow them.",
                                  groups.size() - shown),
                      Tone::faint});
    std::vector<std::string> legend{"Sizes are bytes."};
    legend.insert(legend.end(), legend_.begin(), legend_.end());
    page.paragraph({join(legend, "  "), Tone::faint});
  }

private:
  Row figuresOf(const KernelResult& result) {
    const Kernel& kernel = *result.kernel;
    const bool provisional = kernel.provisional && kernel.registers;
    if (provisional)
      legend_.insert("~ provisional: the device link may change it.");
    Row row{(provisional ? "~" : "") + figureText(kernel.registers), amount(totalSpills(result), Tone::warning),
            amount(kernel.stack_bytes, Tone::plain), amount(kernel.shared_bytes, Tone::plain)};
    if (const std::optional<Occupancy>& occupancy = result.occupancy) {
      const bool assumed = occupancy->block_source == LaunchSource::assumed;
      const bool bounded = occupancy->block_source == LaunchSource::launch_bounds;
      const bool open_shared = occupancy->upper_bound;
      if (assumed || bounded)
        legend_.insert(assumed ? "? assumed block." : "≤ block from the launch bounds.");
      if (open_shared)
        legend_.insert("+ dynamic shared memory of unknown size, so the occupancy is an upper bound.");
      if (kernel.shared_bytes)
        row.back() = {figureText(*kernel.shared_bytes + occupancy->dynamic_shared) + (open_shared ? "+" : "")};
      const bool fails = occupancy->blocks_per_sm == 0;
      row.insert(row.end(), {(bounded   ? "≤"
                              : assumed ? "?"
                                        : "") +
                                 figureText(occupancy->block),
                             figureText(occupancy->blocks_per_sm),
                             fails ? Span("fails", Tone::error)
                                   : Span((open_shared ? "≤" : "") + percentText(occupancy->fraction)),
                             {occupancy->fraction < 1 ? limitersText(*occupancy) : ""}});
    } else {
      row.insert(row.end(), {"-", "-", "-", {kernel.registers ? "unknown GPU" : "not measured", Tone::faint}});
    }
    if (has_extra_)
      row.emplace_back(metricText(*options_.extra, result));
    return row;
  }

  void addGroup(const KernelGroup& group) {
    // Neighbouring architectures with the same figures share a row.
    std::vector<std::pair<std::string, Row>> lines;
    for (const auto& [arch, result] : group.by_arch) {
      Row figures = figuresOf(*result);
      constexpr std::size_t widest_list = 11;
      if (!lines.empty() && std::ranges::equal(lines.back().second, figures, {}, &Span::text, &Span::text) &&
          arch.starts_with("sm_") && lines.back().first.starts_with("sm_") &&
          lines.back().first.size() <= widest_list)
        lines.back().first.append(",").append(arch.substr(3));
      else
        lines.emplace_back(arch, std::move(figures));
    }
    const Kernel& kernel = *group.first->kernel;
    Span name(group.names.size() > 1 ? fmt::format("{}× {}<…>", group.names.size(), baseNameOf(*group.first))
                                     : shortNameOf(*group.first),
              Tone::strong);
    if (group.names.size() > 1)
      legend_.insert("N× a template, shown by its worst instantiation (--expand lists each).");
    Span place(options_.expand ? kernel.id : shownPlaceOf(kernel), Tone::faint);
    for (auto& [archs, row] : lines) {
      row.insert(row.begin(), {std::exchange(name, {}), archs});
      row.push_back(std::exchange(place, {}));
      rows_.push_back(std::move(row));
    }
  }

  const KernelTableOptions& options_;
  bool has_extra_ = false;
  std::vector<Column> columns_;
  std::vector<Row> rows_;
  std::set<std::string> legend_;
};

} // namespace

void writeKernelTable(Page& page, const std::vector<KernelResult>& kernels, const KernelTableOptions& options) {
  TableWriter(options).write(page, groupKernels(kernels, options.expand));
}

} // namespace culens

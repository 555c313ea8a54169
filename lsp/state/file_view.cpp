#include "lsp/state/file_view.h"

#include "analyzer/compare/name_parts.h"
#include "analyzer/model/metrics.h"
#include "analyzer/project/unit_selection.h"

#include <algorithm>

namespace culens::lsp {
namespace {

auto figuresOf(const Row& row) {
  const Kernel& kernel = row.kernel();
  return std::tuple(std::string_view(kernel.name), std::string_view(kernel.arch), kernel.registers,
                    kernel.spill_stores, kernel.stack_bytes, kernel.shared_bytes);
}

/// A template in a header comes out the same in most units that use it.
void dropRepeats(std::vector<Row>& rows) {
  std::ranges::stable_sort(rows, {}, [](const Row& row) { return row.freshness() == Freshness::stale; });
  std::set<std::string_view> known_now;
  std::set<decltype(figuresOf(rows.front()))> seen;
  std::vector<Row> kept;
  for (const Row& row : rows) {
    const bool stale = row.freshness() == Freshness::stale;
    const bool superseded = stale && known_now.contains(row.kernel().name) && row.unit != rows.front().unit;
    if (!superseded && seen.insert(figuresOf(row)).second)
      kept.push_back(row);
    if (!stale)
      known_now.insert(row.kernel().name);
  }
  rows = std::move(kept);
}

void sortWorstFirst(std::vector<Row>& rows) {
  std::ranges::stable_sort(rows, std::greater(), [](const Row& row) {
    const double fraction = row.result->occupancy ? row.result->occupancy->fraction : 1;
    return std::tuple(fraction == 0, totalSpills(*row.result), -fraction, row.kernel().registers);
  });
}

/// The name may be a line off: after an edit of its own line and the one before, or in a call that is wrapped.
std::optional<std::string_view> findName(const Text& text, int line, std::string_view name) {
  for (const int offset : {0, 1, -1})
    if (const auto found = text.findWord(line + offset, name))
      return found;
  return std::nullopt;
}

} // namespace

Freshness ShownUnit::freshnessOf(const KernelResult& kernel) const {
  return current ? result->freshness.at(static_cast<std::size_t>(&kernel - result->assessment.kernels.data()))
                 : Freshness::stale;
}

std::optional<Occupancy> Row::occupancy() const {
  return launch != nullptr && result->launches.size() > 1 ? unit->result->occupancyAt(*result, *launch)
                                                          : result->occupancy;
}

std::shared_ptr<const LivePiece> Row::piece() const {
  if (result->unit != &unit->result->unit())
    return nullptr;
  const auto& piece = unit->result->pieces.at(static_cast<std::size_t>(kernel().target));
  // A recorded run says where nvdisasm is, and a repository could bring its own history along.
  return unit->trusted || piece->run.info.id == 0 ? piece : nullptr;
}

const Row& KernelSite::choose(const OptionalText& kernel, const OptionalText& arch) const {
  return *std::ranges::max_element(rows, {}, [&](const Row& row) {
    return std::tuple(row.kernel().id == kernel, row.kernel().arch == arch, row.kernel().registers.has_value());
  });
}

struct FileView::Gathered {
  /// By line, kind and, where one line can define or launch several, the kernels' name.
  std::map<std::tuple<int, KernelSite::Kind, std::string_view>, KernelSite> sites;
};

FileView::FileView(fs::path path, const Text& content, std::vector<ShownUnit> shown)
    : file(std::move(path)), text(content), units(std::move(shown)) {
  Gathered gathered;
  for (const ShownUnit& unit : units)
    gather(unit, gathered);
  for (auto& [key, site] : gathered.sites) {
    const int line = std::get<int>(key);
    if (units.size() > 1 || site.kind == KernelSite::Kind::use)
      dropRepeats(site.rows);
    sortWorstFirst(site.rows);
    const auto name = findName(text, line, ownNameOf(site.rows.front().kernel()));
    site.name = name && site.kind != KernelSite::Kind::use ? text.rangeOf(*name) : text.rangeOfLine(line);
    sites.push_back(std::move(site));
  }
}

void FileView::gather(const ShownUnit& unit, Gathered& gathered) const {
  const LiveResult& result = *unit.result;
  const std::string name = nameUnder(result.setting->root, file);
  const auto source = result.sources.find(name);
  if (source == result.sources.end())
    return;
  const LineMap& lines = text.linesFrom(source->second);
  const auto add = [&](KernelSite::Kind kind, std::int64_t line, Figure last_line, const Row& row) {
    if (!lines.survives(static_cast<int>(line)))
      return;
    const std::string_view family = kind == KernelSite::Kind::use ? "" : std::string_view(row.kernel().family);
    KernelSite& site = gathered.sites[{lines.forward(static_cast<int>(line)) - 1, kind, family}];
    site.kind = kind;
    site.last_line = std::max(site.last_line, lines.forward(static_cast<int>(last_line.value_or(line))) - 1);
    site.rows.push_back(row);
  };
  for (const KernelResult& kernel_result : result.assessment.kernels) {
    const Kernel& kernel = *kernel_result.kernel;
    if (kernel.file == name && kernel.line)
      add(KernelSite::Kind::definition, *kernel.line, kernel.end_line, {&unit, &kernel_result});
    else if (kernel.use_file == name && kernel.use_line)
      add(KernelSite::Kind::use, *kernel.use_line, std::nullopt, {&unit, &kernel_result});
    for (const Launch* launch : kernel_result.launches)
      if (launch->file == name && !kernel.library && !(kernel.use_file == name && kernel.use_line == launch->line))
        add(KernelSite::Kind::launch, launch->line, std::nullopt, {&unit, &kernel_result, launch});
  }
}

std::optional<int> FileView::lineOf(const ShownUnit& unit, const SourceTexts& sources, const std::string& name,
                                    std::int64_t line) const {
  const auto source = sources.find(name);
  if (source == sources.end() || unit.result->setting->root / name != file)
    return std::nullopt;
  return text.linesFrom(source->second).forward(static_cast<int>(line)) - 1;
}

std::optional<SourceLine> FileView::compiledLine(const ShownUnit& unit, const SourceTexts& sources,
                                                 int line) const {
  const auto source = sources.find(nameUnder(unit.result->setting->root, file));
  const auto compiled = source != sources.end() ? text.linesFrom(source->second).backward(line + 1) : std::nullopt;
  return compiled ? std::optional(SourceLine{source->first, *compiled}) : std::nullopt;
}

const KernelSite* FileView::siteNamedAt(Position position) const {
  const auto found = std::ranges::find_if(
      sites, [&](const KernelSite& site) { return site.name.start <= position && position <= site.name.end; });
  return found != sites.end() ? &*found : nullptr;
}

const KernelSite* FileView::siteAround(int line) const {
  const auto found = std::ranges::find_if(sites, [&](const KernelSite& site) {
    return site.name.start.line <= line && line <= std::max(site.last_line, site.name.start.line);
  });
  return found != sites.end() ? &*found : nullptr;
}

} // namespace culens::lsp

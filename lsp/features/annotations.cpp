#include "lsp/features/annotations.h"

#include "analyzer/model/arch.h"
#include "analyzer/report/text/phrases.h"
#include "analyzer/support/text.h"
#include "analyzer/trials/source_text.h"
#include "lsp/features/predictions.h"
#include "lsp/features/summaries.h"

#include <fmt/format.h>

#include <algorithm>

namespace culens::lsp {
namespace {

constexpr std::size_t max_archs_in_a_line = 3;
constexpr std::size_t max_name_in_a_line = 40;

/// Of many architectures, those where it is worst.
std::vector<ArchSummary> shownArchs(const KernelSite& site, std::size_t& left_out) {
  std::vector<ArchSummary> archs = summarize(site.rows);
  left_out = archs.size() - std::min(archs.size(), max_archs_in_a_line);
  std::ranges::stable_sort(archs, {}, [&](const ArchSummary& summary) {
    return std::ranges::find_if(site.rows, [&](const Row& row) { return row.kernel().arch == summary.arch; });
  });
  archs.resize(archs.size() - left_out);
  std::ranges::sort(archs, archBefore, &ArchSummary::arch);
  return archs;
}

std::string occupancyText(const ArchSummary& arch) {
  if (arch.failing > 0)
    return arch.failing == arch.instantiations ? "cannot launch" : fmt::format("{} cannot launch", arch.failing);
  return arch.occupancyText();
}

std::string figuresText(const ArchSummary& arch) {
  if (!arch.registers.most())
    return arch.arch + ": no machine code";
  std::string text = fmt::format("{}: {} regs", arch.arch, arch.registers.text());
  if (arch.spilling > 0)
    text += arch.instantiations == 1 ? fmt::format(", spills {}", bytesText(arch.spills.most()))
                                     : fmt::format(", {} spilling", arch.spilling);
  if (arch.percent.most())
    text +=
        ", " + occupancyText(arch) + (arch.failing > 0 ? "" : " occ.") + (arch.assumed ? " (block assumed)" : "");
  return text;
}

std::vector<Lens> lensesOf(const KernelSite& site) {
  std::vector<Lens> lenses;
  const auto instantiations = static_cast<std::int64_t>(countInstantiations(site.rows));
  if (instantiations == 1 && site.kind == KernelSite::Kind::use)
    lenses.push_back(
        {site.name, cutToWidth(instantiationText(*site.rows.front().result, true), max_name_in_a_line)});
  else if (instantiations > 1)
    lenses.push_back({site.name, counted(instantiations, site.kind == KernelSite::Kind::use ? "library kernel"
                                                                                            : "instantiation")});
  std::size_t left_out = 0;
  for (const ArchSummary& arch : shownArchs(site, left_out))
    lenses.push_back({site.name, figuresText(arch), arch.arch});
  if (left_out > 0)
    lenses.push_back({site.name, fmt::format("{} more", left_out)});
  if (std::string caveat = caveatOf(site.rows); !caveat.empty())
    lenses.push_back({site.name, std::move(caveat)});
  return lenses;
}

std::string launchText(const KernelSite& site) {
  std::size_t left_out = 0;
  const std::vector<ArchSummary> archs = shownArchs(site, left_out);
  if (!archs.front().percent.most())
    return "";
  std::map<std::string, std::vector<std::string>> by_figure;
  for (const ArchSummary& arch : archs)
    by_figure[occupancyText(arch)].push_back(arch.arch);
  std::vector<std::string> parts;
  for (const ArchSummary& arch : archs)
    if (const auto same = by_figure.extract(occupancyText(arch)))
      parts.push_back(archs.size() == same.mapped().size() && left_out == 0
                          ? same.key()
                          : same.key() + " on " + archsText(same.mapped()));
  const std::string caveat = caveatOf(site.rows);
  return fmt::format("{} threads{}: {}{}{}", archs.front().block.text(), archs.front().assumed ? " (assumed)" : "",
                     join(parts, "; "),
                     archs.front().failing > 0            ? ""
                     : parts.size() == 1 && left_out == 0 ? " occupancy"
                                                          : "",
                     caveat.empty() ? "" : " (" + caveat + ")");
}

/// One on each kernel template that no unit instantiates.
std::vector<Lens> lensesOfUnusedTemplates(const FileView& view) {
  const auto is_whole = [](const ShownUnit& unit) {
    return unit.current && !unit.result->failed() && unit.result->previews.empty() &&
           std::ranges::count(unit.result->freshness, Freshness::stale) == 0;
  };
  if (view.units.empty() || !std::ranges::all_of(view.units, is_whole))
    return {};
  std::vector<Lens> lenses;
  const SourceText source("", *view.text.content());
  for (const TokenIndex keyword : source.occurrences("__global__")) {
    const TokenIndex start = source.startOfStatement(keyword);
    TokenIndex end = keyword;
    TokenIndex name = keyword;
    for (; source[end] != "{"_s && source[end] != ";"_s && source[end] != ""_s; ++end)
      if (source[end] == "("_s)
        end = source.afterGroup((name = end - 1) + 1) - 1;
    const bool has_site = std::ranges::any_of(view.sites, [&](const KernelSite& site) {
      return source.lineOf(start) <= site.name.start.line + 1 && site.name.start.line < source.lineOf(end);
    });
    if (source[start] == "template"_s && source[end] == "{"_s && source.isName(name) && !has_site)
      lenses.push_back(
          {view.text.rangeOfLine(source.lineOf(name) - 1),
           fmt::format("not instantiated; for figures, add void* use = (void*)&{}<…>;", source.word(name))});
  }
  return lenses;
}

struct SpillingLine {
  int instructions = 0; ///< In the kernel that has the most there.
  bool in_loop = false;
  bool stale = true;
  std::vector<std::string> archs;
};

std::map<int, SpillingLine> spillingLines(const FileView& view) {
  std::map<int, SpillingLine> lines;
  for (const ShownUnit& unit : view.units)
    for (const KernelResult& result : unit.result->assessment.kernels)
      for (const Evidence* evidence : result.evidence) {
        const auto number = evidence->kind == EvidenceKind::spill && evidence->file && evidence->line
                                ? view.lineOf(unit, unit.result->sources, *evidence->file, *evidence->line)
                                : std::nullopt;
        if (!number)
          continue;
        SpillingLine& line = lines[*number];
        line.instructions = std::max(line.instructions, evidence->instructions);
        line.in_loop = line.in_loop || evidence->loop_depth > 0;
        // A preview has new totals, but the lines are still those of the whole unit.
        const Freshness freshness = unit.freshnessOf(result);
        line.stale = line.stale && (freshness == Freshness::stale || freshness == Freshness::preview);
        line.archs.push_back(result.kernel->arch);
      }
  return lines;
}

} // namespace

std::vector<Lens> lensesOf(const FileView& view) {
  std::vector<Lens> lenses = lensesOfUnusedTemplates(view);
  for (const KernelSite& site : view.sites)
    if (site.kind == KernelSite::Kind::definition)
      std::ranges::move(lensesOf(site), std::back_inserter(lenses));
  return lenses;
}

std::vector<Hint> hintsOf(const FileView& view, const Range& range, bool for_lenses) {
  std::vector<Hint> hints;
  const auto is_wanted = [&](int line) { return range.start.line <= line && line <= range.end.line; };
  const auto add = [&](int line, std::string label) {
    if (!label.empty())
      hints.push_back({view.text.rangeOf(view.text.line(line)).end, std::move(label)});
  };
  for (const KernelSite& site : view.sites) {
    const int line = site.name.start.line;
    if (!is_wanted(line))
      continue;
    if (site.kind == KernelSite::Kind::launch) {
      add(line, launchText(site));
    } else if (for_lenses || site.kind == KernelSite::Kind::use) {
      std::vector<std::string> titles;
      std::ranges::transform(lensesOf(site), std::back_inserter(titles), &Lens::title);
      add(line, join(titles, " | "));
    }
  }
  for (Lens& lens : for_lenses ? lensesOfUnusedTemplates(view) : std::vector<Lens>())
    if (is_wanted(lens.range.start.line))
      add(lens.range.start.line, std::move(lens.title));
  for (const auto& [number, line] : spillingLines(view))
    if (is_wanted(number))
      add(number,
          fmt::format("{}{} on {}{}", counted(line.instructions, "spill"), line.in_loop ? " in a loop" : "",
                      archsText(line.archs), line.stale ? " (stale)" : ""));
  for (auto& [number, label] : accessHints(view))
    if (is_wanted(number))
      add(number, std::move(label));
  std::ranges::stable_sort(hints, {}, &Hint::position);
  return hints;
}

} // namespace culens::lsp

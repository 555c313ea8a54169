#include "analyzer/report/ci/prediction_tables.h"

#include "analyzer/compare/access_changes.h"
#include "analyzer/findings/access_costs.h"
#include "analyzer/findings/rules.h"
#include "analyzer/report/ci/change_table.h"
#include "analyzer/report/text/phrases.h"
#include "analyzer/support/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace culens {
namespace {

constexpr std::size_t opcodes_named = 6;

std::string ratiosText(const AccessChange& access) {
  const auto text = [](const Access* side) { return side != nullptr ? ratioText(*side) : "no waste"; };
  return fromTo(text(access.base), text(access.head));
}

std::string basisText(const Access& access) {
  if (!access.depends_on.empty())
    return "depends on " + join(access.depends_on, ", ");
  return access.basis == Basis::assumed ? "assumed inputs" : "the launch";
}

/// The opcodes whose counts differ, the most changed first: "LDS 0 → 128, LDS.128 32 → 0".
std::string mixChangeText(const LoopSummary& base, const LoopSummary& head) {
  std::map<std::string_view, std::pair<int, int>> counts;
  for (const MixEntry& entry : base.mix)
    counts[entry.category].first = entry.instructions;
  for (const MixEntry& entry : head.mix)
    counts[entry.category].second = entry.instructions;
  std::vector<std::pair<int, std::string>> moved;
  for (const auto& [opcode, count] : counts)
    if (count.first != count.second)
      moved.emplace_back(-std::abs(count.second - count.first),
                         fmt::format("{} {} → {}", opcode, count.first, count.second));
  std::ranges::sort(moved);
  std::vector<std::string> parts;
  for (const auto& entry : moved)
    if (parts.size() < opcodes_named)
      parts.push_back(entry.second);
  return join(parts, ", ") +
         (moved.size() > parts.size() ? fmt::format(" and {} more", moved.size() - parts.size()) : "");
}

} // namespace

std::string accessChangeText(const AccessChange& access) {
  const Access& latest = access.latest();
  return fmt::format("cost of the {}{} {}", accessName(latest),
                     access.head != nullptr && latest.line ? fmt::format(" (line {})", *latest.line) : "",
                     ratiosText(access));
}

void fillAccessTable(OutlineSection& section, const std::vector<KernelChange>& changes, bool worse, bool merge) {
  section.columns = {{"Kernel", Column::Kind::name},
                     {"Arch", Column::Kind::word},
                     {"Place", Column::Kind::path},
                     {"Access", Column::Kind::name, 1},
                     {"Cost to ideal"},
                     {"Of the work", Column::Kind::number, 2},
                     {"Rests on", Column::Kind::name}};
  std::vector<std::pair<const AccessChange*, const KernelResult*>> rows;
  for (const KernelChange& change : changes)
    for (const AccessChange& access : change.accesses)
      if (access.worse == worse)
        rows.emplace_back(&access, change.head);
  std::ranges::stable_sort(rows, std::greater(), [](const auto& row) { return row.first->share; });
  std::set<std::string> seen;
  for (const auto& [access, result] : rows) {
    const Access& latest = access->latest();
    const std::string place =
        !latest.file ? "-" : placeText(latest.file, latest.line) + (access->head != nullptr ? "" : " in the base");
    const std::string key =
        join({result->kernel->family, result->kernel->arch, place, accessName(latest), ratiosText(*access)}, "|");
    if (merge && !seen.insert(key).second)
      continue;
    const Tone tone = !access->matters ? Tone::plain : worse ? Tone::warning : Tone::good;
    section.rows.push_back({{{shortNameOf(*result), Tone::plain, true}},
                            {{result->kernel->arch}},
                            {{place, Tone::plain, true}},
                            {{accessName(latest)}},
                            {{ratiosText(*access), tone}},
                            {{percentText(access->share)}},
                            {{basisText(worse ? *access->head : *access->base)}}});
  }
}

void fillHotLoops(OutlineSection& section, const std::vector<KernelChange>& changes, bool merge) {
  std::set<std::pair<std::string_view, std::string_view>> seen;
  for (const KernelChange& change : changes) {
    if (!hotLoopChanged(change))
      continue;
    const Kernel& kernel = *change.head->kernel;
    if (merge && !seen.emplace(kernel.family, kernel.arch).second)
      continue;
    const std::optional<LoopSummary>& base = change.base->prediction->hot_loop;
    const std::optional<LoopSummary>& head = change.head->prediction->hot_loop;
    OutlineItem item{{{shortNameOf(*change.head), Tone::strong, true}, {" on " + kernel.arch}}};
    if (head && head->file)
      item.lead.insert(item.lead.end(), {{", at "}, {placeText(head->file, head->line), Tone::plain, true}});
    for (const auto& [side, loop] : {std::pair("Was", &base), std::pair("Now", &head)})
      item.details.push_back({{fmt::format("{}: {}", side, *loop ? loopText(**loop, opcodes_named) : "no loop")}});
    if (base && head)
      item.details.push_back({{"Changed: " + mixChangeText(*base, *head)}});
    section.items.push_back(std::move(item));
  }
}

} // namespace culens

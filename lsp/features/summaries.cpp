#include "lsp/features/summaries.h"

#include "analyzer/compare/name_parts.h"
#include "analyzer/model/arch.h"
#include "analyzer/model/metrics.h"
#include "analyzer/query/kernel_pattern.h"
#include "analyzer/support/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace culens::lsp {

void Spread::add(Figure figure) {
  if (!figure)
    return;
  least_ = std::min(least_.value_or(*figure), *figure);
  most_ = std::max(most_, figure);
}

std::string Spread::text() const {
  if (!most_)
    return "-";
  return least_ == most_ ? std::to_string(*most_) : fmt::format("{}–{}", *least_, *most_);
}

std::string ArchSummary::occupancyText() const { return percent.most() ? percent.text() + "%" : "-"; }

std::vector<ArchSummary> summarize(const std::vector<Row>& rows) {
  std::map<std::string_view, ArchSummary> by_arch;
  for (const Row& row : rows) {
    ArchSummary& summary = by_arch[row.kernel().arch];
    ++summary.instantiations;
    summary.registers.add(row.kernel().registers);
    summary.spills.add(totalSpills(*row.result));
    summary.spilling += totalSpills(*row.result) > 0 ? 1 : 0;
    summary.shared.add(row.kernel().shared_bytes);
    if (const std::optional<Occupancy> occupancy = row.occupancy()) {
      summary.percent.add(std::llrint(occupancy->fraction * 100));
      summary.block.add(occupancy->block);
      summary.failing += occupancy->blocks_per_sm == 0 ? 1 : 0;
      summary.assumed = summary.assumed || occupancy->block_source == LaunchSource::assumed;
    }
  }
  const bool any_measured =
      std::ranges::any_of(rows, [](const Row& row) { return row.kernel().registers.has_value(); });
  std::vector<ArchSummary> summaries;
  for (auto& [arch, summary] : by_arch)
    if (summary.registers.most() || !any_measured)
      summaries.emplace_back(std::move(summary)).arch = arch;
  std::ranges::sort(summaries, archBefore, &ArchSummary::arch);
  return summaries;
}

std::size_t countInstantiations(const std::vector<Row>& rows) {
  std::set<std::string_view> names;
  for (const Row& row : rows)
    names.insert(row.kernel().name);
  return names.size();
}

std::string caveatOf(const std::vector<Row>& rows) {
  std::set<Freshness> kinds;
  for (const Row& row : rows)
    kinds.insert(row.freshness());
  std::vector<std::string> parts;
  for (const Freshness kind : kinds)
    if (kind != Freshness::current)
      parts.push_back((kind == Freshness::stale && kinds.size() > 1 ? "partly " : "") + std::string(nameOf(kind)));
  if (std::ranges::any_of(rows, [](const Row& row) { return row.kernel().provisional; }))
    parts.emplace_back("before the device link");
  return join(parts, ", ");
}

std::string instantiationText(const Kernel& kernel, bool with_family) {
  const std::string_view name = withoutParameters(kernel.name);
  const std::string_view short_name = ownNameOf(kernel);
  const std::size_t arguments = name.find(std::string(short_name) + "<");
  if (arguments == std::string_view::npos)
    return with_family ? std::string(short_name) : "";
  return std::string(name.substr(arguments + (with_family ? 0 : short_name.size())));
}

std::string instantiationText(const KernelResult& result, bool with_family) {
  const std::string& name = result.short_name.text();
  if (name.empty())
    return instantiationText(*result.kernel, with_family);
  const std::string_view own_name = ownNameOf(*result.kernel);
  return !with_family && name.starts_with(std::string(own_name) + "<") ? name.substr(own_name.size()) : name;
}

} // namespace culens::lsp

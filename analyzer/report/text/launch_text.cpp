#include "analyzer/report/text/launch_text.h"

#include "analyzer/findings/launch_choice.h"
#include "analyzer/findings/occupancy_advice.h"
#include "analyzer/report/text/phrases.h"
#include "analyzer/support/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace culens {
namespace {

std::string knownText(Figure figure) { return figure ? std::to_string(*figure) : "?"; }

std::string launchExtentText(Figure x, Figure y, Figure z) {
  return fmt::format("{}×{}×{}", knownText(x), knownText(y), knownText(z));
}

void writeUsualBlocks(Page& page, const KernelResult& result) {
  std::vector<std::string> sizes;
  for (const auto& [block, fraction] : occupancyAtUsualBlocks(result))
    sizes.push_back(fmt::format("{} at {}", percentText(fraction), block));
  if (!sizes.empty())
    page.paragraph(fmt::format("the block is not known: {}{}", result.occupancy->upper_bound ? "at most " : "",
                               join(sizes, ", ")),
                   2);
}

void writeRoles(Page& page, const KernelResult& result) {
  const std::vector<int>& counts = result.kernel->role_registers;
  if (counts.empty())
    return;
  std::vector<std::string> roles;
  std::ranges::transform(counts, std::back_inserter(roles), [](int count) { return std::to_string(count); });
  const std::string asked = fmt::format("setmaxnreg asks for {} registers a thread", join(roles, " and "));
  const std::optional<RoleBudget> budget = roleBudgetOf(result);
  if (!budget) {
    page.paragraph(asked + "; whether they fit depends on the block", 2);
    return;
  }
  const std::string pool = fmt::format("{} that start with {} each", counted(budget->warpgroups, "warpgroup"),
                                       result.kernel->registers.value_or(0));
  if (budget->with_most == 0)
    page.paragraph(
        {fmt::format("{}, which do not fit: of {}, none can get {}, and setmaxnreg.inc would wait for ever", asked,
                     pool, counts.back()),
         Tone::warning},
        2);
  else
    page.paragraph(
        fmt::format("{}, which fit: of {}, {} can have {}{}", asked, pool, budget->with_most, counts.back(),
                    budget->with_most < budget->warpgroups ? fmt::format(" while the rest keep {}", budget->least)
                                                           : ""),
        2);
}

/// The different values at one line, as in "128×1×1, 256×1×1".
class Alternatives {
public:
  void add(std::string text) {
    if (std::ranges::count(texts_, text) == 0)
      texts_.push_back(std::move(text));
  }

  [[nodiscard]] std::string text(std::size_t most) const {
    if (texts_.size() <= most)
      return join(texts_, ", ");
    return fmt::format("{}, … {} ({} in all)", texts_.front(), texts_.back(), texts_.size());
  }

private:
  std::vector<std::string> texts_;
};

void writeMissingLaunch(Page& page, const KernelResult& result) {
  const std::optional<Occupancy>& occupancy = result.occupancy;
  const bool lacks_block = occupancy && occupancy->block_source == LaunchSource::assumed;
  if (!lacks_block && (!occupancy || !occupancy->upper_bound))
    return;
  std::set<std::string> reasons;
  for (const Launch* launch : result.launches) {
    const std::string place = placeText(launch->file, launch->line);
    if (lacks_block && launch->block_text)
      reasons.insert(fmt::format("The block at {} depends on `{}`.", place, *launch->block_text));
    if (occupancy->upper_bound && launch->shared_text)
      reasons.insert(fmt::format("The dynamic shared memory at {} depends on `{}`.", place, *launch->shared_text));
  }
  page.gap();
  for (const std::string& reason : reasons)
    page.paragraph(reason);
  page.paragraph(fmt::format("{}To give what is missing, add this to culens.toml with your own numbers:",
                             result.launches.empty() ? "No launch was found in the source. " : ""));
  page.line({"  [[launch]]"});
  page.line({fmt::format("  kernel = \"{}\"", shortNameOf(result))});
  if (lacks_block)
    page.line({fmt::format("  block = {}", occupancy->block)});
  if (occupancy->upper_bound)
    page.line({"  dynamic_shared = 16384"});
}

} // namespace

void writeOccupancy(Page& page, const std::string& arch, const Occupancy& occupancy, bool with_advice) {
  if (occupancy.blocks_per_sm == 0)
    page.line({{arch + ": ", Tone::strong},
               {"cannot launch", Tone::error},
               "; over the limit on " + limitersText(occupancy)});
  else
    page.line(
        {{arch + ": ", Tone::strong},
         fmt::format("{}{} occupancy, {} and {} per SM; limited by {}", occupancy.upper_bound ? "at most " : "",
                     percentText(occupancy.fraction), counted(occupancy.blocks_per_sm, "block"),
                     counted(occupancy.warps_per_sm, "warp"), limitersText(occupancy))});
  if (!with_advice)
    return;
  for (const Cliff& cliff : occupancy.cliffs)
    page.paragraph(cliffText(cliff), 2);
  if (occupancy.best_block && occupancy.best_fraction > occupancy.fraction)
    page.paragraph(fmt::format("the best block size is {}, at {}", *occupancy.best_block,
                               percentText(*occupancy.best_fraction)),
                   2);
}

void writeKernelOccupancy(Page& page, const KernelResult& result) {
  const Occupancy& occupancy = result.occupancy.value();
  const bool on_purpose = isBuiltForOneBlock(result) && occupancy.blocks_per_sm > 0;
  writeOccupancy(page, result.kernel->arch, occupancy, !on_purpose);
  const std::string shared =
      occupancy.upper_bound
          ? "dynamic shared memory of a size that is not known"
          : fmt::format("{} of dynamic shared memory ({})", counted(occupancy.dynamic_shared, "byte"),
                        launchSourceText(occupancy.dynamic_shared_source));
  page.paragraph({fmt::format("at {} a block ({}) and {}", counted(occupancy.block, "thread"),
                              launchSourceText(occupancy.block_source), shared),
                  Tone::faint},
                 2);
  if (on_purpose && occupancy.blocks_per_sm == 1)
    page.paragraph("it is built to have an SM to itself, so its low occupancy is no fault", 2);
  writeUsualBlocks(page, result);
  writeRoles(page, result);
}

void writeLaunches(Page& page, const KernelResult& result) {
  struct Line {
    Alternatives blocks;
    Alternatives grids;
    Alternatives clusters;
    Alternatives shared;
  };
  std::map<Site, Line> lines;
  std::set<std::string> formulas;
  bool has_clusters = false;
  for (const Launch* written : result.launches) {
    const Launch launch = asExecuted(*result.kernel, *written);
    Line& line = lines[{launch.file, launch.line}];
    line.blocks.add(launch.threads_at_most ? fmt::format("≤{}", *launch.threads_at_most)
                                           : launchExtentText(launch.block_x, launch.block_y, launch.block_z));
    line.grids.add(launchExtentText(launch.grid_x, launch.grid_y, launch.grid_z));
    line.clusters.add(launchExtentText(launch.cluster_x, launch.cluster_y, launch.cluster_z));
    line.shared.add(knownText(launch.dynamic_shared));
    if (const std::string formula = launch.grid_formula.value_or("");
        formula.find_first_not_of("0123456789?; ") != std::string::npos)
      formulas.insert(fmt::format("The grid at {} is ({}).", placeText(launch.file, launch.line),
                                  replaceAll(formula, ";", ",")));
    has_clusters = has_clusters || launch.cluster_x > 1 || launch.cluster_y > 1 || launch.cluster_z > 1;
  }
  std::vector<Column> columns{
      {"At", Column::Kind::path}, {"Block"}, {"Dynamic shared"}, {"Grid", Column::Kind::number, 1}, {"Cluster"}};
  columns.resize(columns.size() - (has_clusters ? 0 : 1));
  std::vector<Row> rows;
  for (const auto& [site, line] : lines) {
    rows.push_back({placeText(site.file, site.line), line.blocks.text(4), line.shared.text(3), line.grids.text(2),
                    line.clusters.text(2)});
    rows.back().resize(columns.size());
  }
  if (!rows.empty()) {
    page.heading("Launches (? is only known at run time)");
    page.table(columns, rows);
  }
  for (const std::string& formula : formulas)
    page.paragraph(formula);
  writeMissingLaunch(page, result);
}

} // namespace culens

#include "analyzer/predict/accesses.h"

#include <algorithm>

namespace culens::predict {
namespace {

double requestsOf(const Program& program, const Counts& counts, std::size_t index) {
  const Site& site = program.sites[index];
  if (!site.by_hardware)
    return counts.at(index, Counts::requests) + counts.at(index, Counts::data_requests);
  const auto segment = static_cast<std::size_t>(program.segment_of[site.instruction]);
  return counts.at(segment, Counts::runs) + counts.at(segment, Counts::guessed_runs);
}

/// Shared offsets count from the block's first byte, and global ones from the cache line of the lowest lane.
std::vector<Figure> laneOffsets(const Request& request, MemorySpace space, const ConcreteLaunch& launch) {
  std::uint32_t origin = launch.sharedStart();
  if (space == MemorySpace::global) {
    origin = request.addresses[std::countr_zero(request.active)];
    forEachLane(request.active, [&](int lane) {
      origin = static_cast<std::int32_t>(request.addresses[lane] - origin) < 0 ? request.addresses[lane] : origin;
    });
    origin &= ~127U;
  }
  std::vector<Figure> lanes(warp_size);
  forEachLane(request.active, [&](int lane) { lanes[lane] = request.addresses[lane] - origin; });
  return lanes;
}

} // namespace

double LineAccess::sum(const Counts& counts, Counts::OfSite what) const {
  double total = 0;
  for (const std::size_t site : sites)
    total += counts.at(site, what);
  return total;
}

const SourceLine* lineOf(const sass::Code& code, int instruction, const IsUserFile& is_user_file) {
  const auto& origin = code.originOf(code.instructions[instruction]);
  const SourceLine* line = userLineOf(origin, is_user_file);
  return line != nullptr || origin.empty() ? line : &origin.back();
}

std::vector<LineAccess> accessesByLine(const Program& program, const ConcreteLaunch& launch, const Survey& survey,
                                       Basis known_basis, const IsUserFile& is_user_file) {
  const Counts& counts = survey.counts;
  std::map<std::tuple<OptionalText, Figure, MemorySpace, AccessKind, int, Basis>, std::vector<std::size_t>>
      grouped;
  for (std::size_t index = 0; index < program.sites.size(); ++index) {
    if (requestsOf(program, counts, index) == 0)
      continue;
    const Site& site = program.sites[index];
    const SourceLine* line = lineOf(*program.code, site.instruction, is_user_file);
    const Basis basis = site.by_hardware                              ? Basis::hardware
                        : counts.at(index, Counts::data_requests) > 0 ? Basis::data
                                                                      : known_basis;
    grouped[{line == nullptr ? OptionalText() : line->file, line == nullptr ? Figure() : line->line, site.space,
             site.kind, site.width, basis}]
        .push_back(index);
  }

  std::vector<LineAccess> accesses;
  for (auto& [key, sites] : grouped) {
    LineAccess& added = accesses.emplace_back(LineAccess{.sites = std::move(sites)});
    Access& access = added.access;
    std::tie(access.file, access.line, access.space, access.kind, access.width, access.basis) = key;
    double requests = 0;
    for (const std::size_t site : added.sites) {
      requests += requestsOf(program, counts, site);
      access.instructions.push_back(program.code->instructions[program.sites[site].instruction].address);
    }
    access.requests = whole(requests);
    if (access.basis != known_basis)
      continue;
    access.cost = whole(added.sum(counts, Counts::cost));
    access.ideal = whole(added.sum(counts, Counts::ideal));
    const std::size_t typical = std::ranges::max(added.sites, {}, [&](std::size_t site) {
      return std::pair(counts.at(site, Counts::cost) - counts.at(site, Counts::ideal),
                       counts.at(site, Counts::cost));
    });
    access.lanes = laneOffsets(survey.sites[typical].worst, access.space, launch);
    access.matrices = program.sites[typical].matrices;
  }
  return accesses;
}

std::vector<InstructionCost> instructionCosts(const Program& program, const Counts& counts,
                                              const std::vector<LineAccess>& accesses) {
  std::map<std::size_t, InstructionCost> by_site;
  for (std::size_t index = 0; index < accesses.size(); ++index)
    for (const std::size_t site : accesses[index].sites) {
      const sass::Instruction& instruction = program.code->instructions[program.sites[site].instruction];
      const bool priced = accesses[index].access.cost.has_value();
      by_site[site] = {.function = program.code->functions[instruction.function].name,
                       .address = instruction.address,
                       .access = static_cast<std::int64_t>(index),
                       .requests = whole(requestsOf(program, counts, site)),
                       .cost = priced ? whole(counts.at(site, Counts::cost)) : Figure(),
                       .ideal = priced ? whole(counts.at(site, Counts::ideal)) : Figure()};
    }
  std::vector<InstructionCost> costs;
  costs.reserve(by_site.size());
  for (auto& [site, cost] : by_site)
    costs.push_back(std::move(cost));
  return costs;
}

} // namespace culens::predict

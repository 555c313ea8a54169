#include "analyzer/predict/second_looks.h"

#include <algorithm>

namespace culens::predict {
namespace {

constexpr std::int64_t steps_for_a_look = 20'000;
constexpr std::int64_t steps_to_confirm = 300'000;
constexpr std::size_t most_confirmations = 4;

Counts firstWarp(const Program& program, const ConcreteLaunch& launch) {
  return Interpreter(program, launch, {.steps = steps_for_a_look}).run({}).counts;
}

bool isCostlyIn(const LineAccess& access, const Counts& counts) {
  return isCostly(access.sum(counts, Counts::cost), access.sum(counts, Counts::ideal));
}

/// How much the first and the last warps of the launch do. It falls when a size does, but not with a stride.
double lanesAtEdges(const Program& program, const ConcreteLaunch& launch, const Counts& first_warp) {
  Interpreter interpreter(program, launch, {.steps = steps_for_a_look / 10});
  const Extent last{launch.grid[0] - 1, launch.grid[1] - 1, launch.grid[2] - 1};
  const Counts& last_warp = interpreter.run({last, launch.warps() - 1}).counts;
  double first = 0;
  bool last_works = !interpreter.doubts.gave_up_at.empty();
  for (std::size_t site = 0; site < program.sites.size(); ++site) {
    first += first_warp.at(site, Counts::lanes_asking);
    last_works |= last_warp.at(site, Counts::requests) + last_warp.at(site, Counts::data_requests) > 0;
  }
  return last_works ? first : first / 4;
}

} // namespace

void findDependences(const Program& program, const AssumedLaunch& assumed, std::vector<LineAccess>& accesses) {
  std::vector<LineAccess*> costly;
  for (LineAccess& line : accesses)
    if (line.access.basis == Basis::assumed &&
        isCostly(static_cast<double>(*line.access.cost), static_cast<double>(*line.access.ideal)))
      costly.push_back(&line);
  if (costly.empty())
    return;
  const Counts usual = firstWarp(program, assumed.launch);
  const double usual_lanes = lanesAtEdges(program, assumed.launch, usual);
  const auto becomes_cheap = [](const LineAccess& line, const Counts& counts) {
    return line.sum(counts, Counts::requests) > 0 && !isCostlyIn(line, counts);
  };

  // Sizes stay large. A size of 1 would make any access cheap, by leaving next to nothing to do.
  ConcreteLaunch all_changed = assumed.launch;
  std::vector<std::string> changed_names;
  for (const std::size_t index : assumed.assumed_arguments) {
    ConcreteLaunch other = assumed.launch;
    KernelArgument& argument = other.arguments[index];
    argument.value = otherValueOf(argument);
    const Counts counts = firstWarp(program, other);
    if (lanesAtEdges(program, other, counts) < usual_lanes / 2)
      continue;
    all_changed.arguments[index] = argument;
    changed_names.push_back(argument.name);
    for (LineAccess* line : costly)
      if (isCostlyIn(*line, usual) && becomes_cheap(*line, counts))
        line->access.depends_on.push_back(argument.name);
  }
  if (changed_names.size() > 1) {
    const Counts counts = firstWarp(program, all_changed);
    for (LineAccess* line : costly)
      if (line->access.depends_on.empty() && becomes_cheap(*line, counts))
        line->access.depends_on = changed_names;
  }
  if (!assumed.block_is_assumed)
    return;
  for (const Extent& shape : otherShapesOf(assumed.launch.block)) {
    ConcreteLaunch other = assumed.launch;
    other.block = shape;
    const Counts counts = firstWarp(program, other);
    for (LineAccess* line : costly)
      if (auto& names = line->access.depends_on;
          becomes_cheap(*line, counts) && std::ranges::count(names, "block") == 0)
        names.emplace_back("block");
  }
}

void confirmFaults(const Program& program, const AssumedLaunch& assumed, const Survey& survey,
                   std::vector<LineAccess>& accesses) {
  std::set<std::pair<Extent, std::int64_t>> suspects;
  for (const SiteLog& site : survey.sites)
    for (const auto& fault : {site.misaligned, site.out_of_bounds})
      if (fault && suspects.size() < most_confirmations)
        suspects.emplace(assumed.grid_is_assumed ? Extent{} : fault->place.block, fault->place.warp);
  if (suspects.empty() || assumed.block_is_assumed)
    return;
  ConcreteLaunch known = assumed.launch;
  known.grid_is_known = !assumed.grid_is_assumed;
  for (const std::size_t index : assumed.assumed_arguments)
    known.arguments[index].value.reset();
  Interpreter interpreter(program, known, {.steps = steps_to_confirm, .skips_loops = false});
  for (const auto& [block, warp] : suspects)
    interpreter.run({block, warp});
  for (LineAccess& line : accesses)
    for (const std::size_t index : line.sites) {
      const SiteLog& site = interpreter.memory.sites[index];
      if (site.misaligned && !line.access.misaligned_at)
        line.access.misaligned_at = site.misaligned->offset;
      if (site.out_of_bounds && !line.access.out_of_bounds_at)
        line.access.out_of_bounds_at = site.out_of_bounds->offset;
    }
}

} // namespace culens::predict

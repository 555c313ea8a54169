#include "analyzer/launches/launch_list.h"

#include <fmt/core.h>

namespace culens {

void LaunchList::add(std::optional<std::size_t> kernel, const Launch& launch, Arguments arguments) {
  constexpr std::size_t most_grids = 12;
  Launch key = launch;
  key.conditional = key.uncertain = false;
  key.grid_x = key.grid_y = key.grid_z = std::nullopt;
  key.block_text = key.shared_text = key.grid_formula = std::nullopt;
  std::map<Grid, Variant>& by_grid = launches_[{kernel, std::move(key)}];
  const auto [entry, is_new] =
      by_grid.try_emplace({launch.grid_x, launch.grid_y, launch.grid_z}, Variant{launch, arguments});
  Variant& kept = entry->second;
  kept.launch.conditional = kept.launch.conditional && launch.conditional;
  kept.launch.uncertain = kept.launch.uncertain && launch.uncertain;
  if (kept.launch.grid_formula != launch.grid_formula)
    kept.launch.grid_formula.reset();
  std::erase_if(kept.arguments, [&](const auto& argument) {
    const auto other = arguments.find(argument.first);
    return other == arguments.end() || other->second != argument.second;
  });
  // The smallest and the largest grids are the ones that can fail.
  if (by_grid.size() > most_grids)
    by_grid.erase(std::next(by_grid.begin(), most_grids / 2));
}

std::vector<SourceLaunch> LaunchList::all() const {
  std::vector<SourceLaunch> found;
  for (const auto& [key, by_grid] : launches_)
    for (const auto& [grid, variant] : by_grid) {
      OptionalText& text = found.emplace_back(key.first, variant.launch).launch.arguments;
      for (const auto [offset, value] : variant.arguments)
        text = fmt::format("{}{}={}", text ? *text + " " : "", offset, value);
    }
  return found;
}

} // namespace culens

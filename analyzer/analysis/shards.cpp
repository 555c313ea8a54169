#include "analyzer/analysis/shards.h"

#include "analyzer/analysis/link_groups.h"
#include "analyzer/analysis/unit_job.h"
#include "analyzer/toolchain/driver.h"

#include <algorithm>
#include <cmath>

namespace culens {
namespace {

/// A command that cannot be read fails as a unit, in whichever shard.
bool awaitsDeviceLink(const CompileCommand& command) try {
  return makeInvocation(command, {}).relocatable();
} catch (const Error&) {
  return false;
}

} // namespace

std::vector<int> assignShards(const std::vector<UnitRequest>& units, const Settings& settings, int count,
                              Store* history) {
  struct Parcel {
    double cost = 0;
    UnitName first;
    std::vector<std::size_t> units;
  };
  std::vector<Parcel> parcels;
  std::map<std::string, std::size_t> by_group;
  for (std::size_t index = 0; index < units.size(); ++index) {
    const UnitRequest& unit = units[index];
    std::size_t position = parcels.size();
    if (awaitsDeviceLink(unit.command))
      position = by_group.try_emplace(linkGroupOf(unit, settings).name, position).first->second;
    Parcel& parcel =
        position == parcels.size() ? parcels.emplace_back(Parcel{.first = unit.name}) : parcels[position];
    parcel.cost += std::round(
        estimateMs(history != nullptr ? history->pastCosts(unit.name.file) : PastCosts(), unit.command.file));
    parcel.first = std::min(parcel.first, unit.name);
    parcel.units.push_back(index);
  }
  std::ranges::sort(parcels, {}, [](const Parcel& parcel) { return std::pair(-parcel.cost, parcel.first); });
  std::vector<double> loads(static_cast<std::size_t>(count));
  std::vector<int> shards(units.size());
  for (const Parcel& parcel : parcels) {
    const auto lightest = std::ranges::min_element(loads);
    *lightest += parcel.cost;
    for (const std::size_t unit : parcel.units)
      shards[unit] = static_cast<int>(lightest - loads.begin()) + 1;
  }
  return shards;
}

} // namespace culens

#include "analyzer/compile/recipe.h"
#include "analyzer/compile/unit_cache.h"
#include "analyzer/live/live_compile.h"
#include "analyzer/live/live_link.h"
#include "analyzer/store/latest_units.h"

#include <algorithm>

namespace culens {
namespace {

std::set<std::string> kernelNames(const UnitFacts& facts) {
  std::set<std::string> names;
  for (const Kernel& kernel : facts.kernels)
    names.insert(kernel.name);
  return names;
}

/// Of another unit, only what launches connect with this one.
Unit asNeighbour(const Unit& other, const UnitFacts& own) {
  const std::set<std::string> compiled_here = kernelNames(own);
  const std::set<std::string> compiled_there = kernelNames(*other.facts);
  Unit neighbour{.name = other.name,
                 .facts = UnitFacts{.targets = other.facts->targets, .opt_ins = other.facts->opt_ins}};
  for (const Kernel& kernel : other.facts->kernels)
    if (!compiled_here.contains(kernel.name) &&
        std::ranges::count(own.launches, kernel.name, &Launch::kernel_name) > 0)
      neighbour.facts.edit().kernels.push_back(kernel);
  for (const Launch& launch : other.facts->launches)
    if (compiled_here.contains(launch.kernel_name) && !compiled_there.contains(launch.kernel_name))
      neighbour.facts.edit().launches.push_back(launch);
  return neighbour;
}

/// Whether `culens analyze` would take the unit from its cache. That also covers the toolkit and system headers.
bool isCached(LiveCache& cache, Store& store, const LiveUnit& unit, Cancellation& cancellation) {
  const Invocation invocation = makeInvocation(unit.request.command, {unit.archs});
  return std::ranges::any_of(std::array{false, true}, [&](bool device_only) {
    CompileContext context(&store, cache.files, unit.project->root,
                           {.archs = unit.archs, .device_only = device_only}, cancellation);
    return lookUpUnit(context, unit.request.name, settingsManifest(context, unit.request.name, invocation))
        .result.has_value();
  });
}

} // namespace

Recollection recall(LiveCache& cache, const LiveUnit& unit, Cancellation& cancellation) {
  const LiveProject& project = *unit.project;
  const auto setting = std::make_shared<LiveSetting>(LiveSetting{project.root, project.project.settings});
  // Targets chosen in the editor say nothing of the GPUs that the build runs on.
  if (unit.archs != project.archs)
    setting->settings.gpus.clear();
  if (!isFile(project.database))
    return {setting};
  const auto store = std::make_shared<Store>(project.database, Database::Access::read);
  const std::optional<LatestUnit> latest = latestUnit(*store, unit.request.name);
  if (!latest)
    return {setting};
  const UnitFacts& facts = *latest->unit.facts;
  for (const UnitName& name : unitsLinkedByLaunches(*store, unit.request.name))
    if (const auto other = latestUnit(*store, name))
      setting->neighbours.push_back(asNeighbour(other->unit, facts));
  if (unit.trusted &&
      std::ranges::count(facts.targets, Linkage::whole, &Target::linkage) < std::ssize(facts.targets)) {
    setting->link_partners = linkPartnersOf(*store, latest->run.id, unit.request.name, setting->settings);
    setting->history = store;
  }

  const auto piece = std::make_shared<LivePiece>(
      LivePiece{.run = {.info = latest->run, .units = {latest->unit}}, .store = store});
  for (const SourceFile& source : facts.sources)
    piece->sources[source.file] = std::make_shared<std::string>(store->loadBlob(source.text));
  LiveResult result{.setting = setting,
                    .sources = piece->sources,
                    .pieces = {facts.targets.size(), piece},
                    .messages = {{facts.diagnostics, piece->sources}}};

  const Recipe recipe = Recipe::deserialize(store->loadRecipe(latest->run.id, unit.request.name));
  Recollection found{.setting = setting,
                     .same_command = unit.trusted && recipe.command == unit.request.command &&
                                     recipe.archs == unit.archs && facts.outcome.source_note != source_not_read};
  found.up_to_date = found.same_command && result.isOf({}) && isCached(cache, *store, unit, cancellation);
  result.freshness.assign(facts.kernels.size(), found.up_to_date ? Freshness::current : Freshness::recorded);
  found.result = assessLive(std::move(result), latest->run, latest->unit);
  return found;
}

} // namespace culens

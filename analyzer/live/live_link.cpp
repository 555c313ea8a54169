#include "analyzer/live/live_link.h"

#include "analyzer/analysis/device_link.h"
#include "analyzer/analysis/link_groups.h"
#include "analyzer/compile/recipe.h"

#include <algorithm>

namespace culens {
namespace {

bool isLinkable(const Target& target) {
  return target.cubin && (target.linkage == Linkage::relocatable || target.linkage == Linkage::linked);
}

const Target* linkableFor(const Unit& unit, const std::string& arch) {
  const auto found = std::ranges::find_if(
      unit.facts->targets, [&](const Target& target) { return target.arch == arch && isLinkable(target); });
  return found != unit.facts->targets.end() ? &*found : nullptr;
}

} // namespace

std::vector<Unit> linkPartnersOf(Store& history, std::int64_t run, const UnitName& name,
                                 const Settings& settings) {
  const Run recorded = history.loadRun(run);
  const Unit& own = *std::ranges::find(recorded.units, name, &Unit::name);
  const auto first = std::ranges::find_if(own.facts->targets, isLinkable);
  if (first == own.facts->targets.end())
    return {};
  // The same units are linked together for each architecture.
  std::vector<const Unit*> units{&own};
  for (const Unit& unit : recorded.units)
    if (&unit != &own && linkableFor(unit, first->arch) != nullptr)
      units.push_back(&unit);
  std::vector<LinkInput> inputs;
  inputs.reserve(units.size());
  for (const Unit* unit : units)
    inputs.push_back(
        {unit->name.display(),
         linkGroupOf({unit->name, Recipe::deserialize(history.loadRecipe(run, unit->name)).command}, settings),
         readLinkSymbols(history.loadBlob(linkableFor(*unit, first->arch)->cubin.value_or("")))});

  std::vector<Unit> partners;
  for (const Link& link : planLinks(inputs))
    for (const std::vector<std::size_t>* list : {&link.members, &link.providers})
      for (const std::size_t index : *list)
        if (link.members.front() == 0 && index != 0)
          partners.push_back({.name = units[index]->name,
                              .facts = UnitFacts{.outcome = units[index]->facts->outcome,
                                                 .targets = units[index]->facts->targets}});
  return partners;
}

void linkPiece(CompileContext& context, const UnitRequest& request, const LiveSetting& setting, LivePiece& piece) {
  Unit& own = piece.run.units.front();
  if (std::ranges::none_of(own.facts->targets, isLinkable))
    return;
  // The linker works on a stored run. With one command for all, the units are of one link.
  const Blob recipe = packBlob(Recipe{request.command, context.options.archs}.serialize());
  std::vector<UnitRecord> records{{.unit = own, .recipe = recipe.digest, .blobs = {recipe}}};
  std::vector<UnitName> names{own.name};
  for (const Unit& partner : setting.link_partners) {
    UnitRecord record{.recipe = recipe.digest};
    UnitFacts facts{.outcome = {.status = Status::ok, .toolkit = own.facts->outcome.toolkit}};
    for (const Target& target : own.facts->targets)
      if (const Target* code = linkableFor(partner, target.arch)) {
        record.blobs.push_back(packBlob(setting.history->loadBlob(code->cubin.value_or(""))));
        facts.targets.push_back({.arch = code->arch,
                                 .virtual_arch = code->virtual_arch,
                                 .status = TargetStatus::measured,
                                 .cubin = code->cubin,
                                 .device_debug = code->device_debug,
                                 .linkage = Linkage::relocatable});
      }
    record.unit = Unit{.name = names.emplace_back(partner.name), .facts = std::move(facts)};
    records.push_back(std::move(record));
  }
  Store& store = *piece.store;
  const OpenRun run = store.beginRun(piece.run.info, "", names);
  for (std::size_t index = 0; UnitRecord& record : records) {
    record.slot = run.slots[index++];
    store.recordUnit(record);
  }
  linkRun(store, context, run.id, setting.settings, {});
  const Run linked = store.loadRun(run.id);
  own.facts = std::ranges::find(linked.units, own.name, &Unit::name)->facts;
}

} // namespace culens

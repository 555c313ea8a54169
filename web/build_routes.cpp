// What compiling a run cost: its units, their steps, the timeline and the size of the code.

#include "analyzer/findings/rules.h"
#include "analyzer/query/build_cost.h"
#include "analyzer/query/kernel_search.h"
#include "analyzer/support/machine.h"
#include "web/api_call.h"

#include <unordered_map>

namespace culens::web {
namespace {

Json unitJson(const Unit& unit) {
  const UnitFacts& facts = *unit.facts;
  const Diagnostic* error = firstError(facts.diagnostics);
  std::optional<double> wall_ms;
  for (const Sample& sample : unit.samples.steps)
    addTo(wall_ms, sample.wall_ms);
  return {{"name", unit.name.display()},
          {"status", toJson(facts.outcome.status)},
          {"cached", unit.cached},
          {"reason", toJson(unit.reason)},
          {"results", facts.kernels.size()},
          {"wall_ms", toJson(wall_ms)},
          {"first_error", error != nullptr ? toJson(*error) : Json()}};
}

/// The sizes of a unit's templates and plain kernels, largest first.
Json familySizesJson(const std::vector<KernelResult>& results) {
  const auto bytes_of = [](const KernelResult* result) { return result->kernel->code_bytes.value_or(0); };
  const std::vector<KernelFamily> families = foldFamilies(results);
  std::multimap<std::int64_t, const KernelFamily*, std::greater<>> by_size;
  for (const KernelFamily& family : families) {
    std::int64_t bytes = 0;
    for (const KernelResult* result : family.results)
      bytes += bytes_of(result);
    by_size.emplace(bytes, &family);
  }
  Json json = Json::array();
  for (const auto& [bytes, family] : by_size) {
    const KernelResult& largest = *std::ranges::max(family->results, {}, bytes_of);
    json.push_back({{"family", largest.kernel->family},
                    {"short_name", shortNameOf(largest)},
                    {"kernels", family->kernels},
                    {"code_bytes", bytes},
                    {"largest", largest.kernel->id}});
  }
  return json;
}

} // namespace

std::string routes::units(const Call& call) {
  const auto assessment = call.store.assessment(call.run());
  const std::optional<bool> failed = call.url.boolean("failed");
  std::vector<const Unit*> shown;
  for (const Unit& unit : assessment->run->units)
    if (!failed || *failed == (unit.facts->outcome.status != Status::ok))
      shown.push_back(&unit);
  std::vector<std::string> unfinished;
  std::ranges::transform(assessment->run->unfinished, std::back_inserter(unfinished), &UnitName::display);
  return call.paged({{"unfinished", unfinished}}, shown.size(),
                    [&](std::size_t index) { return unitJson(*shown[index]); });
}

std::string routes::unit(const Call& call) {
  const auto assessment = call.store.assessmentWithEarlierCosts(call.run());
  const std::vector<Unit>& all = assessment->run->units;
  const auto found =
      std::ranges::find(all, call.path.at("unit"), [](const Unit& unit) { return unit.name.display(); });
  if (found == all.end())
    throw HttpError(HttpStatus::not_found, "run {} has no finished unit '{}'", assessment->run->info.id,
                    call.path.at("unit"));
  Json steps = toJson(found->facts->steps);
  for (Json& step : steps)
    step["sample"] = nullptr;
  for (const Sample& sample : found->samples.steps)
    steps.at(static_cast<std::size_t>(sample.step))["sample"] = toJson(sample);
  Json json = unitJson(*found);
  json.update(toJson(found->facts->outcome));
  json["timed_in_run"] = toJson(found->samples.earlier_run);
  json["targets"] = toJson(found->facts->targets);
  json["diagnostics"] = toJson(found->facts->diagnostics);
  json["steps"] = std::move(steps);
  return dumpJson(json);
}

std::string routes::build(const Call& call) {
  const CatalogEntry& entry = call.run();
  const auto limit = static_cast<std::size_t>(call.url.integer("limit", 0, 1000).value_or(100));
  return call.remembered(entry, [&] {
    const auto assessment = call.store.assessmentWithEarlierCosts(entry);
    BuildCost cost = summarizeBuild(*assessment, availableMemory());
    const auto cut = [&](auto& list) { list.resize(std::min(list.size(), limit)); };
    cut(cost.by_kernel);
    cut(cost.repeated_kernels);
    cut(cost.front_end);
    std::unordered_map<std::string_view, const KernelResult*> by_name;
    for (const KernelResult& result : assessment->kernels)
      by_name.emplace(result.kernel->name, &result);
    Json json = toJson(cost);
    for (const char* list : {"by_kernel", "repeated_kernels"})
      for (Json& kernel : json[list])
        kernel["short_name"] = shortNameOf(*by_name.at(kernel["name"].get<std::string>()));
    return dumpJson(json);
  });
}

std::string routes::timeline(const Call& call) {
  const auto assessment = call.store.assessment(call.run());
  // The longest chain may be in a unit that did not finish.
  const std::vector<PathStep> path = assessment->run->info.complete
                                         ? summarizeBuild({.run = assessment->run}, 0).critical_path
                                         : std::vector<PathStep>();
  std::vector<const Unit*> timed;
  for (const Unit& unit : assessment->run->units)
    if (!unit.samples.steps.empty())
      timed.push_back(&unit);
  return call.paged({}, timed.size(), [&](std::size_t index) {
    const Unit& unit = *timed[index];
    const std::string name = unit.name.display();
    Json steps = Json::array();
    for (const Sample& sample : unit.samples.steps) {
      const Step& step = unit.facts->steps.at(static_cast<std::size_t>(sample.step));
      Json& json = steps.emplace_back(toJson(sample));
      json["phase"] = toJson(step.phase);
      json["arch"] = toJson(step.arch);
      json["critical"] = std::ranges::any_of(path, [&](const PathStep& on_path) {
        return on_path.unit == name && on_path.phase == step.phase && on_path.wall_ms == sample.wall_ms;
      });
    }
    return Json{{"unit", name}, {"steps", std::move(steps)}};
  });
}

std::string routes::codeSize(const Call& call) {
  const CatalogEntry& entry = call.run();
  const OptionalText arch = call.arch();
  return call.remembered(entry, [&] {
    const auto assessment = call.store.assessment(entry);
    std::vector<std::vector<KernelResult>> by_unit;
    for (const KernelResult& result : assessment->kernels) {
      if (!result.kernel->code_bytes || (arch && result.kernel->arch != *arch))
        continue;
      if (by_unit.empty() || by_unit.back().back().unit != result.unit)
        by_unit.emplace_back();
      by_unit.back().push_back({.unit = result.unit, .kernel = result.kernel, .short_name = result.short_name});
    }
    return call.paged({}, by_unit.size(), [&](std::size_t index) {
      return Json{{"unit", by_unit[index].front().unit->name.display()},
                  {"families", familySizesJson(by_unit[index])}};
    });
  });
}

} // namespace culens::web

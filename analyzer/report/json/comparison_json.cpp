#include "analyzer/report/json/comparison_json.h"

#include "analyzer/compare/change_class.h"
#include "analyzer/compare/compare.h"
#include "analyzer/findings/rules.h"
#include "analyzer/model/prediction.h"
#include "analyzer/report/json/json_values.h"

namespace culens {
namespace {

Json sideJson(const KernelResult* result) {
  if (result == nullptr)
    return Json();
  const Kernel& kernel = *result->kernel;
  JsonObject side;
  side.add("id", kernel.id).add("name", kernel.name).add("short_name", shortNameOf(*result));
  side.add("unit", result->unit->name.file).add("variant", result->unit->name.variant);
  side.add("file", kernel.file).add("line", kernel.line);
  side.add("arch", kernel.arch).add("provisional", kernel.provisional).add("registers", kernel.registers);
  side.add("spills", totalSpills(*result))
      .add("spill_stores", kernel.spill_stores)
      .add("spill_loads", kernel.spill_loads);
  side.add("stack_bytes", totalStack(*result))
      .add("shared_bytes", kernel.shared_bytes)
      .add("barriers", kernel.barriers);
  side.add("code_bytes", kernel.code_bytes).add("ptxas_ms", result->ptxas_ms);
  forEachKeyedFigure(*result, [&](std::string_view key, Figure figure) { side.add(key, figure); });
  side.add("bound_unit", result->bound ? OptionalText(result->bound->unit) : std::nullopt);
  side.add("hot_loop", result->prediction != nullptr ? result->prediction->hot_loop : std::nullopt);
  const std::optional<Occupancy>& occupancy = result->occupancy;
  return side
      .add("occupancy", !occupancy ? Json()
                                   : JsonObject()
                                         .add("block", occupancy->block)
                                         .add("block_source", occupancy->block_source)
                                         .add("dynamic_shared", occupancy->dynamic_shared)
                                         .add("blocks_per_sm", occupancy->blocks_per_sm)
                                         .add("fraction", occupancy->fraction)
                                         .add("limiters", occupancy->limiters)
                                         .take())
      .take();
}

Json spillLineJson(const SpillLine& line) {
  return JsonObject()
      .add("file", line.file)
      .add("line", line.line)
      .add("base_instructions", line.base_instructions)
      .add("head_instructions", line.head_instructions)
      .add("loop_depth", line.loop_depth)
      .take();
}

Json accessCostJson(const Access* access) {
  if (access == nullptr)
    return {};
  JsonObject json;
  json.add("file", access->file).add("line", access->line).add("requests", access->requests);
  json.add("cost", access->cost).add("ideal", access->ideal).add("basis", access->basis);
  return json.add("depends_on", access->depends_on).take();
}

Json accessChangeJson(const AccessChange& change) {
  const Access& access = change.latest();
  JsonObject json;
  json.add("space", access.space).add("kind", access.kind).add("width", access.width);
  json.add("effect", change.worse ? Effect::worse : Effect::better);
  json.add("share", change.share).add("matters", change.matters);
  return json.add("base", accessCostJson(change.base)).add("head", accessCostJson(change.head)).take();
}

std::vector<std::string> causeNames(const Cause* cause) {
  std::vector<std::string> names;
  if (cause != nullptr)
    for (const auto& [name, holds] : {std::pair("source", cause->sources && !cause->sources->empty()),
                                      std::pair("flags", cause->flags && !cause->flags->empty()),
                                      std::pair("toolkit", cause->toolkit.has_value()),
                                      std::pair("host-compiler", cause->host_compiler.has_value())})
      if (holds)
        names.emplace_back(name);
  return names;
}

Json runJson(const RunInfo& run, const OptionalText& arch, const RunChoice& choice) {
  return JsonObject()
      .add("id", run.id)
      .add("label", run.label)
      .add("commit", run.commit)
      .add("branch", run.branch)
      .add("dirty", run.dirty)
      .add("complete", run.complete)
      .add("started_at", run.started_at)
      .add("processor", run.processor)
      .add("jobs", run.jobs)
      .add("arch", arch)
      .add("kind", run.kind)
      .add("configuration", run.configuration)
      .add("chosen_archs", run.chosen_archs)
      .add("added_flags", run.added_flags)
      .add("part", run.part)
      .add("chosen_because", choice.reason.empty() ? OptionalText() : choice.reason)
      .take();
}

Json breachJson(const Breach& breach) {
  return JsonObject()
      .add("check", breach.check)
      .add("severity", breach.severity)
      .add("fails", breach.fails())
      .add("waiver", breach.waiver)
      .add("message", breach.message)
      .add("remedy", breach.remedy)
      .add("file", breach.file)
      .add("line", breach.line)
      .add("archs", breach.archs())
      .add("kernels", breach.kernelIds())
      .add("related", breach.related)
      .take();
}

Json outcomeJson(const CheckOutcome& outcome) {
  return JsonObject().add("check", outcome.check).add("result", outcome.result).take();
}

Json omissionJson(const Omission& omission) {
  std::set<std::string> units;
  std::vector<std::string_view> kernels;
  const Unit* last = nullptr;
  for (const Subject& subject : omission.subjects) {
    if (const Unit* unit = subject.unit != nullptr ? subject.unit : subject.result->unit;
        std::exchange(last, unit) != unit)
      units.insert(unit->name.display());
    if (subject.result != nullptr)
      kernels.emplace_back(subject.result->kernel->id);
  }
  std::ranges::sort(kernels);
  kernels.erase(std::ranges::unique(kernels).begin(), kernels.end());
  return JsonObject()
      .add("checks", omission.checks)
      .add("reason", omission.reason)
      .add("remedy", omission.remedy)
      .add("units", units)
      .add("kernels", kernels)
      .take();
}

Json findingJson(const FindingChange& change) {
  const Finding& finding = *change.finding;
  const Breach of = breachOf(change);
  return JsonObject()
      .add("rule", finding.rule)
      .add("severity", finding.severity)
      .add("message", finding.message)
      .add("remedy", finding.remedy)
      .add("file", finding.file)
      .add("line", finding.line)
      .add("archs", of.archs())
      .add("kernels", of.kernelIds())
      .take();
}

Json targetJson(const TargetChange& target) {
  return JsonObject()
      .add("arch", target.arch)
      .add("kind", target.lost ? "lost" : "gained")
      .add("units", jsonList(target.units, [](const Unit* unit) { return unit->name.display(); }))
      .take();
}

Json sizeJson(const SizeChange& size) {
  return JsonObject()
      .add("name", size.name)
      .add("base_bytes", size.base_bytes)
      .add("head_bytes", size.head_bytes)
      .take();
}

Json costJson(const CostChange& cost) {
  return JsonObject()
      .add("unit", cost.unit->name.display())
      .add("base_ms", cost.base_ms)
      .add("head_ms", cost.head_ms)
      .add("noise", cost.noise)
      .add("time_stands_out", cost.time_stands_out)
      .add("base_peak_rss_bytes", cost.base_peak_bytes)
      .add("head_peak_rss_bytes", cost.head_peak_bytes)
      .add("memory_stands_out", cost.memory_stands_out)
      .add("slowest_kernel", cost.slowest != nullptr ? OptionalText(cost.slowest->kernel->id) : std::nullopt)
      .take();
}

Json countsJson(const Comparison& comparison) {
  std::array<std::int64_t, namesOf(ChangeKind{}).size()> counts{};
  for (const KernelChange& change : comparison.changes)
    ++counts.at(static_cast<std::size_t>(change.kind));
  JsonObject json;
  for (std::size_t kind = 0; kind < counts.size(); ++kind)
    json.add(namesOf(ChangeKind{}).at(kind), counts.at(kind));
  // Classes that have the name of a kind have its count too.
  const ChangeCounts by_class = countChanges(comparison);
  for (const ChangeClass change_class :
       {ChangeClass::worse, ChangeClass::better, ChangeClass::resized, ChangeClass::slight})
    json.add(nameOf(change_class), by_class.of(change_class));
  return json.add("unchanged", comparison.unchanged).take();
}

Json codeDiffValue(const CodeDiff& diff) {
  const auto line_json = [](const DiffLine& line) {
    return JsonObject()
        .add("edit", line.edit)
        .add("text", line.text)
        .add("base", line.base)
        .add("head", line.head)
        .add("file", line.file)
        .add("line", line.line)
        .take();
  };
  return JsonObject()
      .add("form", diff.form)
      .add("code", diff.code)
      .add("removed", diff.removed)
      .add("added", diff.added)
      .add("lines", jsonList(diff.lines, line_json))
      .take();
}

Json changeValue(const KernelChange& change, const CodeDiff* diff) {
  const std::optional<Pairing>& pairing = change.pairing;
  JsonObject json;
  json.add("name", change.latest().kernel->name)
      .add("arch", change.latest().kernel->arch)
      .add("kind", change.kind);
  json.add("class", classOf(change)).add("effect", change.effect).add("code", change.code).add("gap", change.gap);
  json.add("pairing", !pairing ? Json()
                               : JsonObject()
                                     .add("by", pairing->by)
                                     .add("certain", pairing->certain)
                                     .add("similarity", pairing->similarity)
                                     .take());
  json.add("causes", causeNames(change.cause.get()));
  json.add("base", sideJson(change.base)).add("head", sideJson(change.head));
  json.add("spill_lines", jsonList(change.spill_lines, spillLineJson));
  json.add("accesses", jsonList(change.accesses, accessChangeJson));
  if (diff != nullptr)
    json.add("diff", codeDiffValue(*diff));
  return json.take();
}

} // namespace

std::string codeDiffJson(const CodeDiff& diff) { return dumpJson(codeDiffValue(diff)); }

std::string changeJson(const KernelChange& change, const CodeDiff* diff) {
  return dumpJson(changeValue(change, diff));
}

std::string comparisonJson(const Comparison& comparison, const Verdict& verdict, const CodeDiffs& diffs) {
  const auto change_json = [&](const KernelChange& change) {
    const auto diff = diffs.find(&change);
    return changeValue(change, diff != diffs.end() ? &diff->second : nullptr);
  };
  const Cause& cause = comparison.cause;
  JsonDocument json;
  json.add("format_version", comparison_format_version).add("verdict", verdict.passes() ? "pass" : "fail");
  json.add("base", verdict.has_baseline
                       ? runJson(comparison.base->run->info, comparison.base_arch, comparison.base_choice)
                       : Json());
  json.add("head", runJson(comparison.head->run->info, comparison.head_arch, comparison.head_choice));
  json.add("counts", countsJson(comparison));
  json.add("cause", JsonObject()
                        .add("sources", cause.sources)
                        .add("flags", cause.flags)
                        .add("toolkit", cause.toolkit)
                        .add("host_compiler", cause.host_compiler)
                        .take());
  json.addLines("breaches", verdict.breaches, breachJson);
  json.addLines("checks", verdict.checks, outcomeJson);
  json.addLines("not_run", verdict.omissions, omissionJson);
  json.addLines("changes", comparison.changes, change_json);
  json.addLines("new_findings", comparison.new_findings, findingJson);
  json.addLines("resolved_findings", comparison.resolved_findings, findingJson);
  json.addLines("targets", comparison.targets, targetJson);
  json.add("size", JsonObject()
                       .add("base_bytes", comparison.size.base_bytes)
                       .add("head_bytes", comparison.size.head_bytes)
                       .add("by_arch", jsonList(comparison.size_by_arch, sizeJson))
                       .add("by_unit", jsonList(comparison.size_by_unit, sizeJson))
                       .take());
  return json.addLines("costs", comparison.costs, costJson).take();
}

} // namespace culens

#include "analyzer/report/json/baseline_file.h"

#include "analyzer/compare/compare.h"
#include "analyzer/compare/finding_index.h"
#include "analyzer/compare/name_parts.h"
#include "analyzer/extract/kernel_ids.h"
#include "analyzer/findings/assess.h"
#include "analyzer/findings/rules.h"
#include "analyzer/model/arch.h"
#include "analyzer/model/metrics.h"
#include "analyzer/occupancy/architectures.h"
#include "analyzer/report/json/comparison_json.h"
#include "analyzer/report/json/json_values.h"
#include "analyzer/support/error.h"

#include <fmt/format.h>

#include <algorithm>

namespace culens {
namespace {

Json resultJson(const KernelResult& result, const std::vector<const Finding*>& findings) {
  const Kernel& kernel = *result.kernel;
  JsonObject json;
  const auto add_unless = [&](std::string_view key, const auto& value, const auto& usual) {
    if (value != usual)
      json.add(key, value);
  };
  json.add("name", kernel.name).add("arch", kernel.arch);
  add_unless("registers", kernel.registers, std::nullopt);
  add_unless("spills", totalSpills(result), std::nullopt);
  add_unless("spill_loads", kernel.spill_loads.value_or(0), 0);
  add_unless("stack_bytes", totalStack(result).value_or(0), 0);
  add_unless("shared_bytes", kernel.shared_bytes.value_or(0), 0);
  add_unless("barriers", kernel.barriers.value_or(0), 0);
  if (const auto& occupancy = result.occupancy) {
    json.add("blocks_per_sm", occupancy->blocks_per_sm).add("block", occupancy->block);
    add_unless("block_source", occupancy->block_source, LaunchSource::assumed);
    add_unless("dynamic_shared", occupancy->dynamic_shared, 0);
    add_unless("dynamic_shared_source", occupancy->dynamic_shared_source, LaunchSource::assumed);
  }
  add_unless("code_bytes", kernel.code_bytes, std::nullopt);
  forEachKeyedFigure(result, [&](std::string_view key, Figure figure) { add_unless(key, figure, std::nullopt); });
  add_unless("provisional", kernel.provisional, false);
  add_unless("library", kernel.library, false);
  if (kernel.file && !kernel.file->starts_with('/') && !kernel.library)
    add_unless("file", *kernel.file, result.unit->name.file);
  add_unless("alias", kernel.alias, std::nullopt);
  add_unless("template_arguments", kernel.template_arguments, std::nullopt);
  std::vector<std::string> names;
  names.reserve(findings.size());
  for (const Finding* finding : findings)
    names.push_back(fmt::format("{} {}", nameOf(finding->severity), finding->rule));
  std::ranges::sort(names);
  add_unless("findings", names, std::vector<std::string>());
  if (result.prediction != nullptr)
    json.add("prediction", predictionForBaseline(*result.prediction));
  return json.take();
}

/// Leaves the object open for a last member, which is a list with a line for each element.
void appendOpenObject(std::string& text, const Json& object) { text.append(dumpJson(object)).back() = ','; }

Kernel kernelOf(const BaselineResult& line, const Unit& unit, KernelIds& ids) {
  const auto target = std::ranges::find(unit.facts->targets, line.arch, &Target::arch);
  if (target == unit.facts->targets.end())
    throw Error("{} is of none of the targets of {}", line.name, unit.name.display());
  const auto known = [&](std::int64_t value) { return line.registers ? Figure(value) : std::nullopt; };
  return {.id = ids.next(line.name),
          .name = line.name,
          .family = std::string(familyOfName(line.name)),
          .file = line.library ? std::nullopt : OptionalText(line.file.value_or(unit.name.file)),
          .library = line.library,
          .arch = line.arch,
          .target = static_cast<int>(target - unit.facts->targets.begin()),
          .provisional = line.provisional,
          .registers = line.registers,
          .stack_bytes = known(line.total_stack_bytes),
          .shared_bytes = known(line.shared_bytes),
          .barriers = known(line.barriers),
          .code_bytes = line.code_bytes,
          .figures = line.figures,
          .alias = line.alias,
          .template_arguments = line.template_arguments};
}

Unit unitOf(const BaselineUnit& stated) {
  Unit unit{.name = {stated.file, stated.variant},
            .facts = UnitFacts{.outcome = {.toolkit_version = stated.toolkit_version}}};
  if (!stated.launches_read)
    unit.facts.edit().outcome.source_note = source_not_read;
  for (const std::string& arch : stated.targets)
    unit.facts.edit().targets.push_back(
        {.arch = arch, .status = arch.starts_with("sm_") ? TargetStatus::measured : TargetStatus::not_measured});
  // A kernel has the same id for each architecture.
  std::map<std::string_view, KernelIds> ids;
  for (const BaselineResult& line : stated.results) {
    Kernel& kernel = unit.facts.edit().kernels.emplace_back(
        kernelOf(line, unit, ids.try_emplace(line.arch, unit.name).first->second));
    // Callees are not listed, so their spills count among the kernel's stores.
    if (line.spills) {
      kernel.spill_stores = *line.spills - line.spill_loads;
      kernel.spill_loads = line.spill_loads;
    }
  }
  return unit;
}

std::optional<Occupancy> occupancyOf(const BaselineResult& line) {
  const ArchLimits* limits = limitsOf(line.arch);
  if (!line.block || limits == nullptr)
    return std::nullopt;
  // A launch of any size can be written, and then none of it fits.
  if (line.blocks_per_sm < 0 || line.blocks_per_sm > limits->max_blocks_per_sm ||
      (line.blocks_per_sm > 0 && (line.block < 1 || line.block > max_threads_per_block)))
    throw Error("{} has a number of blocks that no SM holds", line.name);
  const std::int64_t warps =
      line.blocks_per_sm == 0 ? 0 : (*line.block + warp_size - 1) / warp_size * line.blocks_per_sm;
  return Occupancy{.block = *line.block,
                   .block_source = line.block_source,
                   .dynamic_shared = line.dynamic_shared,
                   .dynamic_shared_source = line.dynamic_shared_source,
                   .blocks_per_sm = line.blocks_per_sm,
                   .warps_per_sm = warps,
                   .fraction = static_cast<double>(warps * warp_size) / limits->max_threads_per_sm};
}

Finding findingOf(const std::string& text, const KernelResult& result) {
  const auto severity = enumNamed<Severity>(text.substr(0, text.find(' ')));
  if (!severity)
    throw Error("the finding \"{}\" does not start with its severity", text);
  const Kernel& kernel = *result.kernel;
  return {.rule = text.substr(text.find(' ') + 1),
          .severity = *severity,
          .file = siteOf(result).file,
          .arch = kernel.arch,
          .kernel = kernel.id,
          .message = "in " + shortNameOf(result),
          .archs = {kernel.arch},
          .kernels = {kernel.id}};
}

} // namespace

std::string baselineJson(const Assessment& assessment) {
  FindingIndex findings = indexFindings(assessment);
  std::map<UnitName, std::pair<const Unit*, std::vector<const KernelResult*>>> units;
  for (const Unit& unit : assessment.run->units)
    units[unit.name].first = &unit;
  for (const KernelResult& result : assessment.kernels)
    units[result.unit->name].second.push_back(&result);

  JsonObject header;
  header.add("format_version", comparison_format_version);
  const RunInfo& made = assessment.run->info;
  for (const auto& [key, value] : {std::pair("part", made.part), std::pair("chosen_archs", made.chosen_archs),
                                   std::pair("added_flags", made.added_flags)})
    if (value)
      header.add(key, value);
  if (made.borrowed_commands)
    header.add("borrowed_commands", true);
  std::string text;
  appendOpenObject(text, header.take());
  text += R"("baseline":[)";
  for (auto& [name, entry] : units) {
    auto& [unit, results] = entry;
    std::ranges::stable_sort(results, [](const KernelResult* left, const KernelResult* right) {
      const auto order = left->kernel->name <=> right->kernel->name;
      return order != 0 ? order < 0 : archBefore(left->kernel->arch, right->kernel->arch);
    });
    std::vector<std::string> targets;
    std::ranges::transform(unit->facts->targets, std::back_inserter(targets), &Target::arch);
    std::ranges::sort(targets, archBefore);
    JsonObject json;
    json.add("file", name.file);
    if (name.variant)
      json.add("variant", name.variant);
    json.add("toolkit_version", unit->facts->outcome.toolkit_version).add("targets", targets);
    if (unit->facts->outcome.source_note)
      json.add("launches_read", false);
    appendOpenObject(text.append(text.ends_with('[') ? "\n" : ",\n"), json.take());
    appendLines(text.append(R"("results":)"), results,
                [&](const KernelResult* result) { return resultJson(*result, findings[result]); });
    text += '}';
  }
  return text + "\n]}\n";
}

Assessment assessBaseline(const std::vector<BaselineUnit>& units, RunInfo made, const std::string& file) {
  made.label = file;
  made.complete = true;
  const auto run = std::make_shared<Run>(Run{std::move(made)});
  std::ranges::transform(units, std::back_inserter(run->units), unitOf);
  // A merge that kept both sides would let a kernel pair with the worse of its two lines.
  for (std::set<UnitName> seen; const Unit& unit : run->units)
    if (!seen.insert(unit.name).second)
      throw Error("it has {} twice", unit.name.display());
  Assessment assessment = collectKernels(run);
  auto result = assessment.kernels.begin();
  for (std::size_t unit = 0; unit < units.size(); ++unit)
    for (const BaselineResult& line : units[unit].results) {
      if (line.prediction)
        line.prediction->attachTo(*result, run->units[unit]);
      result->occupancy = occupancyOf(line);
      for (const std::string& text : line.findings)
        assessment.findings.push_back(findingOf(text, *result));
      ++result;
    }
  return assessment;
}

} // namespace culens

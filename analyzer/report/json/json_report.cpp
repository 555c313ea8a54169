#include "analyzer/report/json/json_report.h"

#include "analyzer/findings/rules.h"
#include "analyzer/model/metrics.h"
#include "analyzer/model/tuning_fields.h"
#include "analyzer/report/json/json_values.h"
#include "analyzer/report/json/stated_prediction.h"

#include <algorithm>

namespace culens {
namespace {

Json unitJson(const Unit& unit) {
  Json json = toJson(unit.name);
  json.update(toJson(unit.facts->outcome));
  json["cached"] = unit.cached;
  json["reason"] = toJson(unit.reason);
  json["targets"] = toJson(unit.facts->targets);
  json["steps"] = toJson(unit.facts->steps);
  json["diagnostics"] = toJson(unit.facts->diagnostics);
  json["functions"] = toJson(unit.facts->functions);
  json["launches"] = toJson(unit.facts->launches);
  json["opt_ins"] = toJson(unit.facts->opt_ins);
  json["parameters"] = toJson(unit.facts->parameters);
  json["sources"] = toJson(unit.facts->sources);
  json["front_end"] = toJson(unit.samples.front_end);
  return json;
}

Json phaseJson(const Unit& unit, const Sample& sample) {
  const Step& step = unit.facts->steps.at(static_cast<std::size_t>(sample.step));
  Json json{{"unit", unit.name.file},
            {"variant", toJson(unit.name.variant)},
            {"arch", toJson(step.arch)},
            {"phase", toJson(step.phase)}};
  json.update(toJson(sample));
  json["status"] = toJson(step.status);
  json["output_bytes"] = toJson(step.output_bytes);
  json["command"] = step.command;
  return json;
}

Json predictedKernelJson(const KernelResult& result) {
  Json json = kernelJson(result);
  json["prediction"] = predictionForReport(result);
  return json;
}

std::string document(const Json& members) {
  Json json{{"format_version", report_format_version}};
  json.update(members);
  return dumpJson(json, 2) + "\n";
}

} // namespace

std::string dumpJson(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Json kernelJson(const KernelResult& result) {
  Json json = toJson(*result.kernel);
  json.erase("figures");
  forEachKeyedFigure(result, [&](std::string_view key, Figure figure) { json[key] = toJson(figure); });
  json["short_name"] = shortNameOf(result);
  json["unit"] = result.unit->name.file;
  json["variant"] = toJson(result.unit->name.variant);
  json["ptxas_ms"] = toJson(result.ptxas_ms);
  json["occupancy"] = toJson(result.occupancy);
  json["evidence"] = toJson(result.evidence);
  return json;
}

std::string reportJson(const Assessment& assessment) {
  const Run& run = *assessment.run;
  Json header = toJson(run.info);
  header["unfinished"] = toJson(run.unfinished);
  header["filtered"] = assessment.filtered;
  header["preview"] = assessment.preview;
  // Without them, a report that serves as a baseline would hide the edit.
  if (assessment.later_launches)
    header["earlier_settings"] = run.settings;
  std::vector<std::pair<const Unit*, const Sample*>> samples;
  for (const Unit& unit : run.units)
    for (const Sample& sample : unit.samples.steps)
      samples.emplace_back(&unit, &sample);
  return JsonDocument()
      .add("format_version", report_format_version)
      .add("run", header)
      .addLines("units", run.units, unitJson)
      .addLines("kernels", assessment.kernels, predictedKernelJson)
      .addLines("phases", samples, [](const auto& entry) { return phaseJson(*entry.first, *entry.second); })
      .addLines("findings", assessment.findings, toJson<Finding>)
      .take();
}

std::string kernelsJson(const Assessment& assessment, const std::vector<Listing>& listings) {
  Json kernels = Json::array();
  for (const KernelResult& result : assessment.kernels) {
    Json kernel = kernelJson(result);
    kernel["launches"] = toJson(result.launches);
    kernel["functions"] = toJson(result.callees);
    kernel["listing"] = listings.empty() ? Json() : toJson(listings.at(kernels.size()));
    kernels.push_back(std::move(kernel));
  }
  return document(
      {{"run", toJson(assessment.run->info)}, {"kernels", kernels}, {"findings", toJson(assessment.findings)}});
}

std::string runsJson(const std::vector<RunSummary>& runs) {
  Json list = Json::array();
  for (const RunSummary& run : runs)
    list.emplace_back(toJson(run.info)).update(toJson(run.counts));
  return document({{"runs", list}});
}

std::string buildCostJson(const RunInfo& run, const BuildCost& cost) {
  return document({{"run", toJson(run)}, {"build", toJson(cost)}});
}

std::string occupancyJson(const Occupancy& occupancy) { return dumpJson(toJson(occupancy), 2) + "\n"; }

std::string tuningsJson(const std::vector<Tuning>& tunings) { return document({{"tunings", toJson(tunings)}}); }

std::string prunedJson(const Pruned& pruned) { return document(toJson(pruned)); }

std::string healthJson(const std::vector<HealthCheck>& checks) { return document({{"checks", toJson(checks)}}); }

std::string sizesJson(const RunInfo& run, const CodeSizes& sizes) {
  return dumpJson({{"format_version", report_format_version}, {"run", toJson(run)}, {"sizes", toJson(sizes)}}, 2) +
         "\n";
}

std::string compatibilityJson(const RunInfo& run, const Compatibility& matrix) {
  Json json{{"format_version", report_format_version}, {"run", run.id != 0 ? toJson(run) : Json()}};
  json.update(toJson(matrix));
  return dumpJson(json, 2) + "\n";
}

std::string traceJson(const Run& run) {
  std::vector<std::pair<const Sample*, const Unit*>> samples;
  for (const Unit& unit : run.units)
    for (const Sample& sample : unit.samples.steps)
      samples.emplace_back(&sample, &unit);
  std::ranges::stable_sort(samples, {}, [](const auto& entry) { return entry.first->start_ms; });

  Json events = Json::array();
  // Events of one track must not overlap. Each earlier run that cached units were timed in has a clock of its own.
  std::map<std::int64_t, std::vector<double>> track_ends;
  for (const auto& [sample, unit] : samples) {
    const std::int64_t process = unit->samples.earlier_run.value_or(run.info.id);
    std::vector<double>& ends = track_ends[process];
    if (ends.empty())
      events.push_back({{"name", "process_name"},
                        {"ph", "M"},
                        {"pid", process},
                        {"args", {{"name", fmt::format("culens run {}", process)}}}});
    auto track = std::ranges::find_if(ends, [start = sample->start_ms](double end) { return end <= start; });
    if (track == ends.end())
      track = ends.emplace(track);
    *track = sample->start_ms + sample->wall_ms;
    const Step& step = unit->facts->steps.at(static_cast<std::size_t>(sample->step));
    events.push_back({{"name", fmt::format("{}{} {}", nameOf(step.phase), step.arch ? " " + *step.arch : "",
                                           unit->name.display())},
                      {"cat", toJson(step.phase)},
                      {"ph", "X"},
                      {"ts", sample->start_ms * 1000},
                      {"dur", sample->wall_ms * 1000},
                      {"pid", process},
                      {"tid", track - ends.begin() + 1},
                      {"args", phaseJson(*unit, *sample)}});
  }
  return dumpJson({{"displayTimeUnit", "ms"}, {"traceEvents", events}}) + "\n";
}

} // namespace culens

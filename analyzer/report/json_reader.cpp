#include "analyzer/findings/assess.h"
#include "analyzer/report/json_report.h"
#include "analyzer/report/json_values.h"

#include <algorithm>

namespace culens {
namespace {

constexpr int max_nesting = 32;

bool isIndex(int index, std::size_t size) { return index >= 0 && static_cast<std::size_t>(index) < size; }

Unit readUnit(const Json& json) {
  Unit unit;
  readJson(json, unit.name);
  readJson(json, unit.facts.outcome);
  readJson(json.at("status"), unit.facts.outcome.status);
  readMember(json, "cached", unit.cached);
  readMember(json, "reason", unit.reason);
  readMember(json, "targets", unit.facts.targets);
  readMember(json, "steps", unit.facts.steps);
  readMember(json, "diagnostics", unit.facts.diagnostics);
  readMember(json, "functions", unit.facts.functions);
  readMember(json, "launches", unit.facts.launches);
  readMember(json, "opt_ins", unit.facts.opt_ins);
  readMember(json, "sources", unit.facts.sources);
  readMember(json, "front_end", unit.samples.front_end);
  for (std::size_t position = 0; const Step& step : unit.facts.steps) {
    if (!std::ranges::all_of(step.after, [&](int earlier) { return isIndex(earlier, position); }))
      throw Error("a step of {} follows one that is not before it", unit.name.display());
    ++position;
  }
  return unit;
}

class ReportReader {
public:
  Assessment read(const Json& report) {
    readJson(report.at("run"), run_->info);
    readMember(report.at("run"), "unfinished", run_->unfinished);
    for (const Json& unit : report.at("units")) {
      const UnitName& name = run_->units.emplace_back(readUnit(unit)).name;
      positions_[name] = run_->units.size() - 1;
    }
    occupancies_.resize(run_->units.size());
    for (const Json& kernel : report.at("kernels"))
      readKernel(kernel);
    for (const Json& phase : report.at("phases")) {
      Unit& unit = run_->units[unitOf(phase)];
      readJson(phase, unit.samples.steps.emplace_back());
      if (!isIndex(unit.samples.steps.back().step, unit.facts.steps.size()))
        throw Error("a phase of {} is of none of its steps", unit.name.display());
    }

    Assessment assessment = collectKernels(run_);
    auto result = assessment.kernels.begin();
    for (auto& of_unit : occupancies_)
      for (std::optional<Occupancy>& occupancy : of_unit)
        (result++)->occupancy = std::move(occupancy);
    readJson(report.at("findings"), assessment.findings);
    readMember(report.at("run"), "filtered", assessment.filtered);
    return assessment;
  }

private:
  [[nodiscard]] std::size_t unitOf(const Json& record) const {
    UnitName name{record.at("unit")};
    readMember(record, "variant", name.variant);
    const auto found = positions_.find(name);
    if (found == positions_.end())
      throw Error("{} is not among its units", name.display());
    return found->second;
  }

  void readKernel(const Json& json) {
    const std::size_t position = unitOf(json);
    Unit& unit = run_->units[position];
    Kernel& kernel = unit.facts.kernels.emplace_back();
    readJson(json, kernel);
    if (!isIndex(kernel.target, unit.facts.targets.size()))
      throw Error("{} is of none of the targets of {}", kernel.name, unit.name.display());
    readMember(json, "evidence", unit.facts.evidence);
    readMember(json, "occupancy", occupancies_[position].emplace_back());
    std::optional<double> ptxas_ms;
    readMember(json, "ptxas_ms", ptxas_ms);
    if (ptxas_ms)
      unit.samples.kernels.push_back({kernel.id, kernel.target, *ptxas_ms});
  }

  std::shared_ptr<Run> run_ = std::make_shared<Run>();
  std::map<UnitName, std::size_t> positions_;
  std::vector<std::vector<std::optional<Occupancy>>> occupancies_; ///< By unit, then as its kernels.
};

} // namespace

Assessment readReportJson(std::string_view text, const std::string& file) {
  const auto refuse = [&](std::string_view reason) {
    return Error("{} is no report of culens: {}; `culens report --format json` writes one", file, reason);
  };
  std::int64_t version = 0;
  try {
    const Json report = Json::parse(text, [](int depth, Json::parse_event_t, const Json&) {
      return depth <= max_nesting ? true : throw Error("it nests more than {} deep", max_nesting);
    });
    version = report.at("format_version");
    if (version <= report_format_version)
      return ReportReader().read(report);
  } catch (const Json::exception& failure) {
    const std::string_view reason = failure.what();
    throw refuse(reason.substr(reason.find(']') + 2));
  } catch (const Error& failure) {
    throw refuse(failure.what());
  }
  throw Error("{} was written by a newer culens (format {}; this one knows up to {}); upgrade culens", file,
              version, report_format_version);
}

} // namespace culens

#include "analyzer/findings/assess.h"
#include "analyzer/report/json/baseline_file.h"
#include "analyzer/report/json/json_report.h"
#include "analyzer/report/json/json_values.h"
#include "analyzer/report/json/member_search.h"

#include <algorithm>
#include <deque>

namespace culens {

BOOST_DESCRIBE_STRUCT(BaselineUnit, (), (file, variant, toolkit_version, targets, results, launches_read))

namespace {

struct RunEntry {
  RunInfo info;
  std::vector<UnitName> unfinished;
  bool filtered = false;
  OptionalText earlier_settings;

  JsonSlot member(std::string_view key) {
    MemberSearch search(key);
    return search(info)("unfinished", unfinished)("filtered", filtered)("earlier_settings", earlier_settings)
        .found();
  }
};

struct UnitEntry {
  Unit unit;
  std::optional<Status> status;

  JsonSlot member(std::string_view key) {
    MemberSearch search(key);
    UnitFacts& facts = unit.facts.edit();
    search("status", status)(unit.name)(facts.outcome)("cached", unit.cached)("reason", unit.reason);
    search("targets", facts.targets)("steps", facts.steps)("diagnostics", facts.diagnostics);
    search("functions", facts.functions)("launches", facts.launches)("opt_ins", facts.opt_ins);
    search("parameters", facts.parameters);
    return search("sources", facts.sources)("front_end", unit.samples.front_end).found();
  }
};

struct KernelEntry {
  Kernel kernel;
  UnitName unit;
  std::vector<Evidence> evidence;
  std::optional<Occupancy> occupancy;
  std::optional<double> ptxas_ms;
  std::optional<StatedPrediction> prediction;

  JsonSlot member(std::string_view key) {
    MemberSearch search(key);
    search(kernel)("unit", unit.file)("variant", unit.variant)("evidence", evidence);
    return search("occupancy", occupancy)("ptxas_ms", ptxas_ms)("prediction", prediction)(kernel.figures).found();
  }
};

struct PhaseEntry {
  Sample sample;
  UnitName unit;

  JsonSlot member(std::string_view key) {
    return MemberSearch(key)(sample)("unit", unit.file)("variant", unit.variant).found();
  }
};

/// A report, or a baseline file.
struct Document {
  Figure format_version;
  std::optional<RunEntry> run;
  std::optional<std::vector<UnitEntry>> units;
  std::optional<std::deque<KernelEntry>> kernels;
  std::optional<std::vector<PhaseEntry>> phases;
  std::optional<std::vector<Finding>> findings;
  std::optional<std::vector<BaselineUnit>> baseline;
  RunInfo made; ///< What a baseline file says of its run.

  JsonSlot member(std::string_view key) {
    MemberSearch search(key);
    search("format_version", format_version)("run", run)("units", units)("kernels", kernels);
    search("phases", phases)("findings", findings)("baseline", baseline);
    search("part", made.part)("chosen_archs", made.chosen_archs)("added_flags", made.added_flags);
    return search("borrowed_commands", made.borrowed_commands).found();
  }
};

template <class T>
T& required(std::optional<T>& value, std::string_view key) {
  if (!value)
    throw Error("it has no \"{}\"", key);
  return *value;
}

bool isIndex(int index, std::size_t size) { return index >= 0 && static_cast<std::size_t>(index) < size; }

class ReportReader {
public:
  Assessment read(Document& report) {
    RunEntry& header = required(report.run, "run");
    run_->info = std::move(header.info);
    run_->unfinished = std::move(header.unfinished);
    run_->settings = header.earlier_settings.value_or("");
    for (UnitEntry& unit : required(report.units, "units"))
      addUnit(unit);
    derived_.resize(run_->units.size());
    for (auto& kernels = required(report.kernels, "kernels"); !kernels.empty(); kernels.pop_front())
      addKernel(kernels.front());
    for (const PhaseEntry& phase : required(report.phases, "phases")) {
      Unit& unit = run_->units[positionOf(phase.unit)];
      if (!isIndex(phase.sample.step, unit.facts->steps.size()))
        throw Error("a phase of {} is of none of its steps", unit.name.display());
      unit.samples.steps.push_back(phase.sample);
    }

    Assessment assessment = collectKernels(run_);
    auto result = assessment.kernels.begin();
    for (std::size_t unit = 0; unit < derived_.size(); ++unit)
      for (auto& [occupancy, prediction] : derived_[unit]) {
        if (prediction)
          prediction->attachTo(*result, run_->units[unit]);
        (result++)->occupancy = std::move(occupancy);
      }
    assessment.findings = std::move(required(report.findings, "findings"));
    assessment.filtered = header.filtered;
    assessment.later_launches = header.earlier_settings.has_value();
    return assessment;
  }

private:
  struct Derived {
    std::optional<Occupancy> occupancy;
    std::unique_ptr<StatedPrediction> prediction;
  };

  [[nodiscard]] std::size_t positionOf(const UnitName& name) const {
    const auto found = positions_.find(name);
    if (found == positions_.end())
      throw Error("'{}' is not among its units", name.display());
    return found->second;
  }

  void addUnit(UnitEntry& entry) {
    Unit& unit = run_->units.emplace_back(std::move(entry.unit));
    unit.facts.edit().outcome.status = required(entry.status, "status");
    for (std::size_t position = 0; const Step& step : unit.facts->steps) {
      if (!std::ranges::all_of(step.after, [&](int earlier) { return isIndex(earlier, position); }))
        throw Error("a step of {} follows one that is not before it", unit.name.display());
      ++position;
    }
    positions_[unit.name] = run_->units.size() - 1;
  }

  void addKernel(KernelEntry& entry) {
    const std::size_t position = positionOf(entry.unit);
    Unit& unit = run_->units[position];
    const Kernel& kernel = unit.facts.edit().kernels.emplace_back(std::move(entry.kernel));
    if (!isIndex(kernel.target, unit.facts->targets.size()))
      throw Error("{} is of none of the targets of {}", kernel.name, unit.name.display());
    std::ranges::move(entry.evidence, std::back_inserter(unit.facts.edit().evidence));
    derived_[position].push_back(
        {std::move(entry.occupancy),
         entry.prediction ? std::make_unique<StatedPrediction>(std::move(*entry.prediction)) : nullptr});
    if (entry.ptxas_ms)
      unit.samples.kernels.push_back({kernel.id, kernel.target, *entry.ptxas_ms});
  }

  std::shared_ptr<Run> run_ = std::make_shared<Run>();
  std::map<UnitName, std::size_t> positions_;
  std::vector<std::vector<Derived>> derived_; ///< By unit, then as its kernels.
};

} // namespace

JsonSlot BaselineResult::member(std::string_view key) {
  MemberSearch search(key);
  search("name", name)("arch", arch)("file", file)("library", library)("provisional", provisional);
  search("alias", alias)("template_arguments", template_arguments);
  search("registers", registers)("spills", spills)("spill_loads", spill_loads)("stack_bytes", total_stack_bytes);
  search("shared_bytes", shared_bytes)("barriers", barriers)("code_bytes", code_bytes);
  search("block", block)("block_source", block_source)("blocks_per_sm", blocks_per_sm);
  search("dynamic_shared", dynamic_shared)("dynamic_shared_source", dynamic_shared_source);
  return search("findings", findings)("prediction", prediction)(figures).found();
}

Assessment readReportJson(std::string text, const std::string& file) {
  Document document;
  try {
    readJsonInto(std::move(text), slotOf(document));
    if (required(document.format_version, "format_version") <= report_format_version)
      return document.baseline ? assessBaseline(*document.baseline, document.made, file)
                               : ReportReader().read(document);
  } catch (const Error& failure) {
    if (document.format_version <= report_format_version)
      throw Error("{} is no report of culens: {}; `culens report --format json` writes one", file, failure.what());
  }
  throw Error("{} was written by a newer culens (format {}; this one knows up to {}); upgrade culens", file,
              *document.format_version, report_format_version);
}

} // namespace culens

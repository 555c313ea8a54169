#include "analyzer/findings/assess.h"

#include "analyzer/findings/grouping.h"
#include "analyzer/findings/launch_choice.h"
#include "analyzer/findings/prediction_choice.h"
#include "analyzer/query/short_names.h"

#include <map>
#include <unordered_map>

namespace culens {
namespace {

/// Finds launches or opt-ins by their kernel's name. One belongs to the kernel of that name in its own unit; only
/// where its unit has none, it belongs to those of other units.
template <class T>
class ByKernelName {
public:
  ByKernelName(const Run& run, std::vector<T> UnitFacts::* records) {
    for (const Unit& unit : run.units) {
      if (((*unit.facts).*records).empty())
        continue;
      auto& own = records_[&unit];
      own.reserve(unit.facts->kernels.size() + 1);
      own.try_emplace("");
      for (const Kernel& kernel : unit.facts->kernels)
        own.try_emplace(kernel.name);
      for (const T& record : (*unit.facts).*records) {
        const auto found = own.find(nameIn(record));
        (found != own.end() ? found->second : records_[nullptr][nameIn(record)]).push_back(&record);
      }
    }
  }

  [[nodiscard]] std::vector<const T*> find(const Unit& unit, std::string_view name) const {
    std::vector<const T*> found;
    for (const Unit* owner : {&unit, static_cast<const Unit*>(nullptr)})
      if (const auto named = records_.find(owner); named != records_.end())
        if (const auto entry = named->second.find(name); entry != named->second.end())
          found.insert(found.end(), entry->second.begin(), entry->second.end());
    return found;
  }

private:
  static std::string_view nameIn(const Launch& launch) { return launch.kernel_name; }
  static std::string_view nameIn(const SharedOptIn& opt_in) {
    return opt_in.kernel_name ? std::string_view(*opt_in.kernel_name) : "";
  }

  std::unordered_map<const Unit*, std::unordered_map<std::string_view, std::vector<const T*>>> records_;
};

void collectUnit(const Unit& unit, const ByKernelName<Launch>& launches, std::vector<KernelResult>& results) {
  const std::size_t first = results.size();
  for (const Kernel& kernel : unit.facts->kernels)
    results.push_back({.unit = &unit, .kernel = &kernel, .launches = launches.find(unit, kernel.name)});
  std::map<std::pair<int, std::string_view>, std::size_t> positions;
  const auto attach = [&](int target, std::string_view id, const auto& change) {
    if (positions.empty())
      for (std::size_t position = first; position < results.size(); ++position)
        positions[{results[position].kernel->target, results[position].kernel->id}] = position;
    if (const auto found = positions.find({target, id}); found != positions.end())
      change(results[found->second]);
  };
  for (const DeviceFunction& function : unit.facts->functions)
    attach(function.target, function.kernel.value_or(""),
           [&](KernelResult& result) { result.callees.push_back(&function); });
  for (const Evidence& evidence : unit.facts->evidence)
    attach(evidence.target, evidence.kernel, [&](KernelResult& result) { result.evidence.push_back(&evidence); });
  for (const KernelTime& time : unit.samples.kernels)
    attach(time.target, time.kernel, [&](KernelResult& result) { result.ptxas_ms = time.ptxas_ms; });
}

} // namespace

Assessment collectKernels(std::shared_ptr<const Run> run) {
  Assessment assessment{.run = std::move(run)};
  const ByKernelName<Launch> launches(*assessment.run, &UnitFacts::launches);
  std::size_t count = 0;
  for (const Unit& unit : assessment.run->units)
    count += unit.facts->kernels.size();
  assessment.kernels.reserve(count);
  for (const Unit& unit : assessment.run->units)
    collectUnit(unit, launches, assessment.kernels);
  giveShortNames(assessment.kernels);
  return assessment;
}

OptInLookup findOptIns(const Run& run) {
  return [all = ByKernelName<SharedOptIn>(run, &UnitFacts::opt_ins)](const KernelResult& result) {
    OptIns opt_ins = all.find(*result.unit, result.kernel->name);
    for (const SharedOptIn* for_any_kernel : all.find(*result.unit, ""))
      opt_ins.push_back(for_any_kernel);
    return opt_ins;
  };
}

Assessment assess(std::shared_ptr<const Run> run, const Settings& settings) {
  Assessment assessment = collectKernels(std::move(run));
  const OptInLookup opt_ins_of = findOptIns(*assessment.run);
  for (KernelResult& result : assessment.kernels)
    result.occupancy = chooseOccupancy(result, opt_ins_of(result), settings);
  attachPredictions(assessment.kernels, settings);

  std::vector<Observation> observations;
  for (std::size_t row = 0; row < namesOf(Rule{}).size(); ++row) {
    const auto rule = static_cast<Rule>(row);
    RuleContext context(rule, assessment, settings, opt_ins_of, observations);
    infoOf(rule).check(context);
  }
  assessment.findings = groupObservations(*assessment.run, observations, settings);
  return assessment;
}

} // namespace culens

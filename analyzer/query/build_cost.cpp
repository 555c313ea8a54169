#include "analyzer/query/build_cost.h"

#include <algorithm>
#include <map>
#include <set>

namespace culens {
namespace {

void addSample(CostRow& row, const Sample& sample) {
  addTo(row.wall_ms, sample.wall_ms);
  addTo(row.cpu_ms, sample.cpu_ms);
  row.peak_rss_bytes = std::max(row.peak_rss_bytes, sample.peak_rss_bytes);
}

std::vector<CostRow> costliestFirst(const std::map<std::string, CostRow>& named) {
  std::vector<CostRow> rows;
  for (const auto& [name, row] : named)
    rows.emplace_back(row).name = name;
  std::ranges::stable_sort(rows, std::greater(), &CostRow::wall_ms);
  return rows;
}

/// One cicc run that feeds a cubin and a PTX target is named by its virtual architecture; it counts for the cubin.
std::string archOf(const Unit& unit, const Step& step) {
  const auto& targets = unit.facts->targets;
  if (!step.arch)
    return "shared by all";
  if (std::ranges::count(targets, *step.arch, &Target::arch) > 0)
    return *step.arch;
  const auto fed = std::ranges::find(targets, *step.arch, &Target::virtual_arch);
  return fed != targets.end() ? fed->arch : *step.arch;
}

std::pair<double, std::vector<PathStep>> longestChain(const Unit& unit) {
  const std::vector<Step>& steps = unit.facts->steps;
  std::vector<double> own_ms(steps.size());
  for (const Sample& sample : unit.samples.steps)
    own_ms.at(static_cast<std::size_t>(sample.step)) = sample.wall_ms;
  std::vector<std::pair<double, std::vector<PathStep>>> chains{{}};
  for (std::size_t index = 0; index < steps.size(); ++index) {
    auto chain = chains.front();
    for (const int earlier : steps[index].after)
      if (const auto& before = chains.at(static_cast<std::size_t>(earlier) + 1); before.first > chain.first)
        chain = before;
    chain.first += own_ms[index];
    if (own_ms[index] > 0)
      chain.second.push_back({unit.name.display(), steps[index].phase, steps[index].arch, own_ms[index]});
    chains.push_back(std::move(chain));
  }
  return std::ranges::max(chains, {}, [](const auto& chain) { return chain.first; });
}

void addSteps(const Run& run, BuildCost& cost) {
  std::map<std::string, CostRow> files;
  std::map<std::string, CostRow> archs;
  std::map<std::string, CostRow> phases;
  std::set<std::int64_t> earlier_runs;
  double longest_ms = 0;
  for (const Unit& unit : run.units) {
    CostRow& file = files[unit.name.display()];
    for (const Sample& sample : unit.samples.steps) {
      const Step& step = unit.facts->steps.at(static_cast<std::size_t>(sample.step));
      for (CostRow* row :
           {&cost.total, &file, &archs[archOf(unit, step)], &phases[std::string(nameOf(step.phase))]})
        addSample(*row, sample);
    }
    for (const Target& target : unit.facts->targets)
      for (CostRow* row : {&cost.total, &file, &archs[target.arch]})
        addTo(row->code_bytes, target.imageBytes());
    if (!unit.facts->outcome.fallback)
      cost.untimed_steps +=
          std::ranges::count_if(unit.facts->steps,
                                [](const Step& step) { return step.status != Status::skipped; }) -
          std::ssize(unit.samples.steps);
    if (unit.samples.earlier_run)
      earlier_runs.insert(*unit.samples.earlier_run);
    if (auto [chain_ms, chain] = longestChain(unit); chain_ms > longest_ms) {
      longest_ms = chain_ms;
      cost.critical_path = std::move(chain);
    }
  }
  cost.earlier_runs.assign(earlier_runs.begin(), earlier_runs.end());
  cost.by_file = costliestFirst(files);
  cost.by_arch = costliestFirst(archs);
  cost.by_phase = costliestFirst(phases);
}

void addKernels(const Assessment& assessment, BuildCost& cost) {
  std::map<std::tuple<std::string_view, OptionalText, Figure>, RepeatedKernel> definitions;
  for (const KernelResult& result : assessment.kernels) {
    const Kernel& kernel = *result.kernel;
    const std::string unit = result.unit->name.display();
    cost.by_kernel.push_back({kernel.id, kernel.name, unit, kernel.arch, result.ptxas_ms, kernel.code_bytes});
    RepeatedKernel& copies = definitions[{kernel.name, kernel.file, kernel.line}];
    copies.name = kernel.name;
    if (copies.units.empty() || copies.units.back() != unit)
      copies.units.push_back(unit);
    if (copies.units.size() > 1)
      copies.extra_code_bytes += kernel.code_bytes.value_or(0);
  }
  std::ranges::stable_sort(cost.by_kernel, std::greater(),
                           [](const KernelCost& kernel) { return std::pair(kernel.ptxas_ms, kernel.code_bytes); });
  for (auto& [definition, copies] : definitions)
    if (copies.units.size() > 1)
      cost.repeated_kernels.push_back(std::move(copies));
  std::ranges::stable_sort(cost.repeated_kernels, std::greater(), &RepeatedKernel::extra_code_bytes);
}

std::vector<FrontEndCost> frontEndCosts(const Run& run) {
  std::map<std::pair<CostKind, std::string_view>, FrontEndCost> totals;
  for (const Unit& unit : run.units)
    for (const FrontEndCost& part : unit.samples.front_end) {
      FrontEndCost& total =
          totals.try_emplace({part.kind, part.name}, FrontEndCost{part.kind, part.name}).first->second;
      total.times += part.times;
      total.wall_ms += part.wall_ms;
    }
  std::vector<FrontEndCost> costs;
  costs.reserve(totals.size());
  for (const auto& entry : totals)
    costs.push_back(entry.second);
  std::ranges::stable_sort(costs, std::greater(), &FrontEndCost::wall_ms);
  return costs;
}

/// A build tool runs one nvcc for each unit, and at worst the hungriest reach their peaks together.
Figure safeJobs(const std::vector<CostRow>& files, std::int64_t memory_bytes) {
  std::multiset<std::int64_t, std::greater<>> peaks;
  for (const CostRow& file : files)
    if (file.peak_rss_bytes)
      peaks.insert(*file.peak_rss_bytes);
  std::int64_t jobs = 0;
  for (const std::int64_t peak : peaks) {
    memory_bytes -= peak;
    jobs += memory_bytes >= 0 ? 1 : 0;
  }
  if (peaks.empty())
    return std::nullopt;
  // With room to spare, a unit's architectures run side by side too.
  return jobs + (std::max<std::int64_t>(memory_bytes, 0) / std::max<std::int64_t>(*peaks.begin(), 1));
}

} // namespace

BuildCost summarizeBuild(const Assessment& assessment, std::int64_t memory_bytes) {
  BuildCost cost{.total = {"total"}, .front_end = frontEndCosts(*assessment.run), .memory_bytes = memory_bytes};
  addSteps(*assessment.run, cost);
  addKernels(assessment, cost);
  cost.safe_jobs = safeJobs(cost.by_file, memory_bytes);
  return cost;
}

} // namespace culens

// What a change did to the size of the device code and to the cost of compiling it.

#include "analyzer/compare/pairs.h"
#include "analyzer/model/arch.h"

#include <algorithm>
#include <cmath>

namespace culens {
namespace {

constexpr double least_noise = 0.1;
constexpr double noise_without_history = 0.5;
constexpr std::size_t least_noise_samples = 3;
constexpr double least_time_change_ms = 1000;
constexpr double slow_new_unit_ms = 60'000;
/// Peak memory all but repeats from run to run.
constexpr double memory_noise = 0.1;
constexpr std::int64_t least_memory_change = std::int64_t{32} << 20;

using StepKey = std::pair<Phase, OptionalText>;

bool statesTargetSizes(const Run& run) {
  return std::ranges::any_of(run.units, [](const Unit& unit) {
    return std::ranges::any_of(unit.facts->targets,
                               [](const Target& target) { return target.cubin_bytes || target.ptx_bytes; });
  });
}

std::map<std::string, std::int64_t> bytesByArch(const Unit* unit, bool whole_targets) {
  std::map<std::string, std::int64_t> bytes;
  if (unit != nullptr && whole_targets)
    for (const Target& target : unit->facts->targets)
      bytes[target.arch] += target.imageBytes().value_or(0);
  else if (unit != nullptr)
    for (const Kernel& kernel : unit->facts->kernels)
      bytes[kernel.arch] += kernel.code_bytes.value_or(0);
  return bytes;
}

struct StepCost {
  double ms = 0;
  Figure peak_bytes;
};

/// Processor time, since it depends less on what else the machine did.
std::map<StepKey, StepCost> costsOf(const Unit& unit) {
  std::map<StepKey, StepCost> costs;
  for (const Sample& sample : unit.samples.steps) {
    const Step& step = unit.facts->steps.at(static_cast<std::size_t>(sample.step));
    if (step.status == Status::failed)
      continue;
    StepCost& cost = costs[{step.phase, step.arch}];
    cost.ms += sample.cpu_ms.value_or(sample.wall_ms);
    cost.peak_bytes = std::max(cost.peak_bytes, sample.peak_rss_bytes);
  }
  return costs;
}

/// By how much the sum of these steps' times moved from each earlier run to the next, as logarithms.
std::vector<double> movesOf(const CostHistory::mapped_type& history, const std::vector<StepKey>& steps) {
  std::vector<double> moves;
  for (std::size_t back = 1;; ++back) {
    double newer = 0;
    double older = 0;
    for (const StepKey& step : steps)
      if (const auto times = history.find(step); times != history.end() && back < times->second.size()) {
        newer += times->second[times->second.size() - back];
        older += times->second[times->second.size() - back - 1];
      }
    if (older <= 0 || newer <= 0)
      return moves;
    moves.push_back(std::abs(std::log(newer / older)));
  }
}

/// Three standard deviations, estimated from the median so that real changes in the history do not widen it.
std::optional<double> noiseOf(std::vector<double> moves) {
  constexpr double deviations_per_median = 3 * 1.4826;
  if (moves.size() < least_noise_samples)
    return std::nullopt;
  std::ranges::sort(moves);
  return std::max(std::expm1(deviations_per_median * moves[moves.size() / 2]), least_noise);
}

bool differs(double base, double head, double noise, double least) {
  return std::max(base, head) > std::min(base, head) * (1 + noise) && std::abs(head - base) >= least;
}

void markOutliers(CostChange& cost) {
  if (!cost.base_ms) {
    cost.time_stands_out = cost.head_ms >= slow_new_unit_ms;
    return;
  }
  cost.time_stands_out =
      differs(*cost.base_ms, cost.head_ms, cost.noise.value_or(noise_without_history), least_time_change_ms);
  cost.memory_stands_out = cost.base_peak_bytes && cost.head_peak_bytes &&
                           differs(static_cast<double>(*cost.base_peak_bytes),
                                   static_cast<double>(*cost.head_peak_bytes), memory_noise, least_memory_change);
}

/// For each unit of the head, its kernel that gained the most time in ptxas, and how much.
std::map<const Unit*, std::pair<double, const KernelResult*>>
slowestKernels(const std::vector<ResultPair>& pairs) {
  std::map<const Unit*, std::pair<double, const KernelResult*>> slowest;
  for (const auto& [base, head] : pairs)
    if (head != nullptr && head->ptxas_ms && (base == nullptr || base->ptxas_ms)) {
      auto& entry = slowest[head->unit];
      entry = std::max(entry, {*head->ptxas_ms - (base != nullptr ? *base->ptxas_ms : 0), head});
    }
  return slowest;
}

} // namespace

void compareSizes(const std::vector<UnitPair>& units, Comparison& comparison) {
  const bool whole_targets = statesTargetSizes(*comparison.base->run) && statesTargetSizes(*comparison.head->run);
  std::map<std::string, SizeChange> by_arch;
  for (const auto& [base, head] : units) {
    SizeChange of_unit{(head != nullptr ? head : base)->name.display()};
    for (const auto& [unit, only, member] : {std::tuple(base, comparison.base_arch, &SizeChange::base_bytes),
                                             std::tuple(head, comparison.head_arch, &SizeChange::head_bytes)})
      for (const auto& [arch, bytes] : bytesByArch(unit, whole_targets))
        if (only.value_or(arch) == arch)
          for (SizeChange* sum :
               {&of_unit, &by_arch.try_emplace(arch, SizeChange{arch}).first->second, &comparison.size})
            sum->*member += bytes;
    if (of_unit.base_bytes != of_unit.head_bytes)
      comparison.size_by_unit.push_back(std::move(of_unit));
  }
  for (auto& entry : by_arch)
    comparison.size_by_arch.push_back(std::move(entry.second));
  std::ranges::sort(comparison.size_by_arch, archBefore, &SizeChange::name);
  std::ranges::stable_sort(comparison.size_by_unit, {},
                           [](const SizeChange& size) { return size.base_bytes - size.head_bytes; });
}

void compareCosts(const std::vector<UnitPair>& units, const std::vector<ResultPair>& pairs,
                  const CostHistory& history, Comparison& comparison) {
  auto slowest = slowestKernels(pairs);
  std::vector<double> all_moves;
  for (const auto& [base, head] : units) {
    // A cached unit has the samples of the run that compiled it, which may be the base's own.
    if (head == nullptr || (base != nullptr && !base->samples.steps.empty() && !head->samples.steps.empty() &&
                            base->samples.steps.front().start_ms == head->samples.steps.front().start_ms &&
                            base->samples.steps.front().wall_ms == head->samples.steps.front().wall_ms))
      continue;
    const auto before = base != nullptr ? costsOf(*base) : std::map<StepKey, StepCost>();
    CostChange cost{head};
    std::vector<StepKey> steps;
    for (const auto& [step, now] : costsOf(*head)) {
      if (const auto old = before.find(step); old != before.end()) {
        cost.base_ms = cost.base_ms.value_or(0) + old->second.ms;
        cost.base_peak_bytes = std::max(cost.base_peak_bytes, old->second.peak_bytes);
      } else if (base != nullptr) {
        continue;
      }
      cost.head_ms += now.ms;
      cost.head_peak_bytes = std::max(cost.head_peak_bytes, now.peak_bytes);
      steps.push_back(step);
    }
    if (steps.empty())
      continue;
    if (const auto past = history.find(head->name); past != history.end()) {
      const std::vector<double> moves = movesOf(past->second, steps);
      all_moves.insert(all_moves.end(), moves.begin(), moves.end());
      cost.noise = noiseOf(moves);
    }
    const double gained = cost.head_ms - cost.base_ms.value_or(0);
    if (const auto& [ms, kernel] = slowest[head]; gained > 0 && ms > gained / 4)
      cost.slowest = kernel;
    comparison.costs.push_back(cost);
  }
  const std::optional<double> usual_noise = noiseOf(std::move(all_moves));
  for (CostChange& cost : comparison.costs) {
    cost.noise = cost.noise ? cost.noise : usual_noise;
    markOutliers(cost);
  }
  std::ranges::stable_sort(comparison.costs, {},
                           [](const CostChange& cost) { return cost.base_ms.value_or(0) - cost.head_ms; });
}

} // namespace culens

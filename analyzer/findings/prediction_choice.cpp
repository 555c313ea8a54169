#include "analyzer/findings/prediction_choice.h"

#include "analyzer/findings/launch_choice.h"
#include "analyzer/findings/launch_inputs.h"
#include "analyzer/model/arch.h"
#include "analyzer/model/kernel_prediction.h"
#include "analyzer/occupancy/gpus.h"
#include "analyzer/predict/bound.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace culens {
namespace {

constexpr int oldest_predicted_sm = 75;
constexpr int measured_sm = 90; ///< The cost rules were checked on this one.

/// Listing and running code takes about half as long as compiling it. So `some` takes a fixed amount, which covers
/// most files, and a share of the rest.
constexpr std::int64_t bytes_always_predicted = 128 << 10;
constexpr std::int64_t share_predicted = 12;
constexpr std::int64_t least_bytes_of_a_kernel = 4 << 10;

std::int64_t effortOf(const KernelResult* result) {
  return std::max(result->kernel->code_bytes.value_or(0), least_bytes_of_a_kernel);
}

/// One instantiation of each of the user's templates, and then more while the budget lasts.
std::vector<const KernelResult*> withinBudget(std::vector<const KernelResult*> candidates) {
  std::int64_t total = 0;
  for (const KernelResult* result : candidates)
    total += effortOf(result);
  std::int64_t budget = bytes_always_predicted + (total / share_predicted);
  // Ids are digests, so their order spreads the choice, and a new kernel moves few others in or out.
  std::ranges::sort(candidates, {}, [](const KernelResult* result) {
    return std::tuple(result->kernel->library, result->launches.empty(), std::string_view(result->kernel->id));
  });
  std::set<const KernelResult*> chosen;
  std::set<std::string_view> families;
  for (const KernelResult* result : candidates)
    if (!result->kernel->library && families.insert(result->kernel->family).second) {
      chosen.insert(result);
      budget -= effortOf(result);
    }
  for (const KernelResult* result : candidates)
    if (effortOf(result) <= budget && chosen.insert(result).second)
      budget -= effortOf(result);
  return {chosen.begin(), chosen.end()};
}

} // namespace

OptionalText whyUnpredictable(const KernelResult& result) {
  const Target& target = result.target();
  if (target.status != TargetStatus::measured)
    return "it has no machine code: " + target.note.value_or("none was made");
  if (target.device_debug)
    return "it was compiled with -G, and such code says nothing about the optimized kernel";
  if (archNumber(result.kernel->arch) < oldest_predicted_sm)
    return fmt::format("culens predicts code for sm_{} and later", oldest_predicted_sm);
  if (isStub(result))
    return "it is empty or only traps on this architecture";
  return std::nullopt;
}

std::string whyNotPredicted(const KernelResult& result) {
  if (const OptionalText reason = whyUnpredictable(result))
    return *reason;
  for (const auto& made : result.unit->predictions)
    if (made->target == result.kernel->target && made->kernel == result.kernel->id)
      return made->failure.value_or("its launch has changed since the run; analyze again");
  return R"(the run did not predict it; `culens predict` does, and so does an analysis with predictions = "all")";
}

bool isBetterToPredict(std::string_view arch, std::string_view other) {
  const auto rank = [](std::string_view name) {
    return std::tuple(archNumber(name) == measured_sm, archNumber(name), name);
  };
  return rank(arch) > rank(other);
}

std::vector<const KernelResult*> kernelsToPredict(std::span<const KernelResult> of_unit, PredictionScope scope) {
  std::vector<const KernelResult*> candidates;
  for (const KernelResult& result : of_unit)
    if (scope != PredictionScope::none && !whyUnpredictable(result))
      candidates.push_back(&result);
  if (scope == PredictionScope::all || candidates.empty())
    return candidates;
  // Each architecture would take another start of nvdisasm, and its addresses are nearly always the same.
  const auto arch_of = [](const KernelResult* result) -> std::string_view { return result->kernel->arch; };
  const std::string_view arch = arch_of(std::ranges::min(candidates, isBetterToPredict, arch_of));
  std::erase_if(candidates, [&](const KernelResult* result) { return arch_of(result) != arch; });
  return withinBudget(std::move(candidates));
}

void attachPrediction(KernelResult& result, const KernelPrediction& made, std::string_view gpu) {
  const Prediction& prediction = made.prediction.value();
  const std::string arch = gpu.empty() ? result.kernel->arch : Arch{gpuNamed(gpu).number}.name();
  // The occupancy in `result` may be for another block than the one that was given or assumed here.
  BlockDemand demand = demandOf(*result.kernel);
  demand.threads = prediction.block[0] * prediction.block[1] * prediction.block[2];
  demand.dynamic_shared = made.inputs.dynamic_shared.value_or(0);
  const ArchLimits* limits = limitsOf(arch);
  const std::int64_t blocks = limits != nullptr ? blocksPerSm(*limits, demand) : 0;
  result.prediction = &prediction;
  result.bound = std::make_shared<const Bound>(
      predict::boundOf(prediction, archNumber(arch), gpu, blocks > 0 ? Figure(blocks) : std::nullopt));
}

void attachPredictions(std::vector<KernelResult>& results, const Settings& settings) {
  const Unit* unit = nullptr;
  std::multimap<std::pair<int, std::string_view>, const KernelPrediction*> by_kernel;
  for (KernelResult& result : results) {
    if (std::exchange(unit, result.unit) != result.unit) {
      by_kernel.clear();
      for (const auto& made : unit->predictions)
        by_kernel.emplace(std::pair<int, std::string_view>(made->target, made->kernel), made.get());
    }
    for (auto [next, end] = by_kernel.equal_range({result.kernel->target, result.kernel->id}); next != end; ++next)
      if (const KernelPrediction& made = *next->second;
          made.prediction && made.inputs == launchInputsOf(result, settings))
        attachPrediction(result, made);
  }
}

} // namespace culens

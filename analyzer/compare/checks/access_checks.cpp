// The checks that rest on predictions. They only warn, unless the project asks for more.

#include "analyzer/compare/access_changes.h"
#include "analyzer/compare/checks/breach_log.h"
#include "analyzer/findings/access_costs.h"
#include "analyzer/findings/rules.h"
#include "analyzer/model/kernel_prediction.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

namespace culens {
namespace {

constexpr std::size_t assumptions_named = 4;

class AccessCheck {
public:
  AccessCheck(const Policy& policy, BreachLog& log)
      : log_(log), requested_(policy.fail_on.contains(nameOf(Check::access_worse))) {}

  void run(const Comparison& comparison) {
    for (const KernelChange& change : comparison.changes) {
      for (const AccessChange& access : change.accesses)
        if (access.worse && access.matters)
          add(change, access);
      if (lostSightOfAccesses(change))
        omit(*change.head, "an access now has addresses that depend on data, and so no cost", "");
    }
    // By default an analysis predicts a kernel for one architecture at most, and that is enough for a warning.
    std::unordered_set<const KernelResult*> changed;
    std::unordered_set<std::string_view> compared;
    for (const KernelChange& change : comparison.changes)
      if (change.base != nullptr && change.head != nullptr && changed.insert(change.head).second &&
          !whyAccessesNotCompared(change))
        compared.insert(change.head->kernel->id);
    for (const auto& [result, reason] : comparison.accesses_not_compared)
      if (requested_ || ((changed.contains(result) || whyNotRun(Rule::launch_will_fail, *result->unit)) &&
                         !compared.contains(result->kernel->id)))
        omit(*result, std::string(reason),
             fmt::format("Analyze the source on both sides, {}.", with_all_predictions));
  }

private:
  void omit(const KernelResult& result, std::string reason, std::string remedy) {
    log_.omit(
        {namesOfChecks({Check::access_worse}), std::move(reason), std::move(remedy), {{&result}}, !requested_});
  }

  void add(const KernelChange& change, const AccessChange& pair) {
    const Access& access = *pair.head;
    log_.add(Check::access_worse, {change.head}, groupOfAccess(*change.head, access),
             {.message = fmt::format("the {} in {} {}: {} the ideal, {}{}", accessName(access),
                                     shortNameOf(*change.head), accessText(access), ratioText(access),
                                     pair.base != nullptr ? "up from " + ratioText(*pair.base)
                                                          : "where the baseline has no such waste",
                                     access.basis == Basis::assumed ? assumingText(*change.head->prediction) : ""),
              .remedy = accessRemedy(*change.head->kernel, access),
              .file = access.file,
              .line = access.line},
             change.base);
  }

  BreachLog& log_;
  bool requested_;
};

} // namespace

std::string groupOfAccess(const KernelResult& result, const Access& access) {
  return fmt::format("{} {}:{} {}", templateOf(result), access.file.value_or(""), access.line.value_or(0),
                     accessName(access));
}

std::string assumingText(const Prediction& prediction) {
  return fmt::format(" (assuming {})", assumptionsText(prediction, assumptions_named));
}

void findUnpredicted(const Assessment& head, const Policy& policy, BreachLog& log) {
  // A kernel's addresses are nearly always the same on all architectures, so one prediction stands for all.
  std::unordered_set<std::string_view> seen;
  for (const KernelResult& result : head.kernels)
    if (result.prediction != nullptr)
      seen.insert(result.kernel->id);
  std::map<std::string, std::vector<Subject>> left_out;
  for (const KernelResult& result : head.kernels) {
    if (!result.kernel->registers || isStub(result) || whyNotRun(Rule::bank_conflict, *result.unit) ||
        !seen.insert(result.kernel->id).second)
      continue;
    const auto tried = std::ranges::find_if(result.unit->predictions, [&](const auto& made) {
      return made->failure && made->kernel == result.kernel->id;
    });
    left_out[tried != result.unit->predictions.end() ? (*tried)->failure.value_or("") : ""].push_back({&result});
  }
  for (auto& [failure, subjects] : left_out)
    if (failure.empty())
      log.omit({predictedRules(), "a kernel was not predicted", fmt::format("Analyze {}.", with_all_predictions),
                std::move(subjects), !policy.needsPredictions()});
    else
      log.omit({predictedRules(), "predicting failed: " + failure, "See `culens doctor`.", std::move(subjects)});
}

void checkAccesses(const Comparison& comparison, const Policy& policy, BreachLog& log) {
  AccessCheck(policy, log).run(comparison);
}

} // namespace culens

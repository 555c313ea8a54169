#include "analyzer/compare/access_changes.h"
#include "analyzer/compare/checks/breach_log.h"
#include "analyzer/compare/checks/called_code.h"
#include "analyzer/findings/access_costs.h"
#include "analyzer/findings/rules.h"
#include "analyzer/support/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace culens {
namespace {

using Results = std::vector<const KernelResult*>;

constexpr std::size_t kernels_per_listing = 64;

std::string valueText(const Metric& metric, double value) {
  if (metric.unit == Metric::Unit::milliseconds)
    return formatDuration(value);
  return metric.unit == Metric::Unit::fraction ? fmt::format("{:.3g}%", value * 100)
                                               : fmt::format("{:.0f}", value);
}

class BudgetCheck {
public:
  BudgetCheck(const Budget& budget, const Policy& policy, const Run& run, CodeSource& code, BreachLog& log)
      : budget_(budget), run_(run), code_(code), log_(log),
        if_uncertain_(policy.fail_on.contains(nameOf(Check::over_budget)) ? Severity::error : Severity::warning) {}

  void run(const Assessment& head) {
    for (const KernelResult& result : head.kernels)
      if (budget_.scope.covers({&result}))
        results_.push_back(&result);
    const bool has_code = checkTotal(head);
    if (results_.empty() && has_code)
      return;
    if (results_.empty()) {
      log_.add(Check::unused_budget, {}, std::to_string(budget_.scope.line),
               {.message = fmt::format("the budget for {} matches no kernel", budget_.scope.text()),
                .file = "culens.toml",
                .line = budget_.scope.line});
      omit({}, fmt::format("the budget for {} matches no kernel", budget_.scope.text()), "");
      return;
    }
    for (const std::string& arch : budget_.scope.archs)
      if (std::ranges::none_of(results_, [&](const KernelResult* result) { return result->kernel->arch == arch; }))
        omit({}, fmt::format("the budget for {} matches no kernel on {}", budget_.scope.text(), arch), "");
    // PTX that is shipped beside machine code has no figures to hold to anything.
    std::set<std::string_view> with_machine_code;
    for (const KernelResult* result : results_)
      if (result->kernel->registers)
        with_machine_code.insert(result->kernel->id);
    std::ranges::copy_if(results_, std::back_inserter(measured_), [&](const KernelResult* result) {
      return result->kernel->registers || !with_machine_code.contains(result->kernel->id);
    });
    for (const Limit& limit : budget_.limits)
      checkLimit(limit);
    for (const AccessLimit& limit : budget_.accesses)
      checkAccessLimit(limit);
    checkInstructions(CodeForm::ptx, results_);
    checkInstructions(CodeForm::sass, measured_);
  }

private:
  void add(const Subject& subject, const std::string& group, Breach breach) {
    breach.related.push_back({"culens.toml", budget_.scope.line, "the budget"});
    log_.add(Check::over_budget, subject, fmt::format("{} {}", budget_.scope.line, group), std::move(breach));
  }

  void omit(const Subject& subject, std::string reason, std::string remedy) {
    log_.omit({{std::string(nameOf(Check::over_budget))}, std::move(reason), std::move(remedy), {subject}});
  }

  /// Whether ptxas was spared for this result because an earlier run had made the same code.
  static bool reusedPtxas(const KernelResult& result) {
    const Unit& unit = *result.unit;
    const auto is_ptxas = [&](const Step& step) {
      return step.phase == Phase::ptxas && step.arch == result.kernel->arch;
    };
    return std::ranges::any_of(unit.facts->steps, is_ptxas) &&
           std::ranges::none_of(unit.samples.steps, [&](const Sample& sample) {
             return is_ptxas(unit.facts->steps.at(static_cast<std::size_t>(sample.step)));
           });
  }

  /// Notes why a value within the limit may not be the last word.
  void noteDoubts(const Metric& metric, const KernelResult& result) {
    if (result.kernel->provisional && metric.unit != Metric::Unit::milliseconds) {
      add({&result}, "provisional",
          {.severity = Severity::warning,
           .message = shortNameOf(result) + " is within its budget, but the device link may change that",
           .remedy = "`culens report` says why it was not linked."});
      omit({&result}, "the device link did not run, so the figures are not final", "");
    }
    if (metric.key == "spills" && !hasAllSpills(result))
      omit({&result}, "the spills of a kernel are not known", "");
    if (metric.key != "occupancy" && metric.key != "blocks_per_sm")
      return;
    if (const OptionalText why = whyNotRun(Rule::launch_will_fail, *result.unit))
      omit({nullptr, result.unit}, *why, "Analyze without --figures-only, or record with --read-source.");
    else if (result.occupancy->upper_bound)
      omit({&result}, "the size of a kernel's dynamic shared memory is not known, so its occupancy may be lower",
           "State it in a [[launch]] of culens.toml.");
  }

  void addUnchecked(const KernelResult& result, std::string_view what, std::string remedy) {
    omit({&result}, fmt::format("this run does not have the {} that a budget is about", what), "");
    add({&result}, fmt::format("no {}", what),
        {.message =
             fmt::format("{} has a budget on its {}, which this run does not have", shortNameOf(result), what),
         .remedy = std::move(remedy)});
  }

  void checkLimit(const Limit& limit) {
    const Metric& metric = *limit.metric;
    std::vector<std::pair<double, const KernelResult*>> over;
    for (const KernelResult* result : measured_) {
      const std::optional<double> value = metric.read(*result);
      if (!value && metric.unit == Metric::Unit::milliseconds && reusedPtxas(*result))
        omit({result}, "ptxas did not have to run again, and its earlier time is no longer stored",
             "Analyze with --no-cache.");
      else if (!value && metric.predicted)
        noteNotPredicted(*result);
      else if (!value)
        addUnchecked(*result, metric.key, "Analyze it from source for a real architecture, or narrow the budget.");
      else if (metric.lower_is_worse ? *value < limit.value : *value > limit.value)
        over.emplace_back(*value, result);
      else
        noteDoubts(metric, *result);
    }
    std::ranges::stable_sort(
        over, {}, [&](const auto& entry) { return metric.lower_is_worse ? entry.first : -entry.first; });
    for (const auto& [value, result] : over) {
      Breach breach{.message = fmt::format(
                        "{} has {} {}{}, and its budget is at {} {}", shortNameOf(*result), metric.key,
                        valueText(metric, value), result->kernel->provisional ? " before the device link" : "",
                        metric.lower_is_worse ? "least" : "most", valueText(metric, limit.value))};
      if (const Prediction* prediction = metric.predicted ? result->prediction : nullptr;
          prediction != nullptr && (!prediction->assumptions.empty() || prediction->estimated))
        markUncertain(*prediction, breach);
      add({result}, std::string(metric.key) + templateOf(*result), std::move(breach));
    }
  }

  void markUncertain(const Prediction& prediction, Breach& breach) const {
    breach.severity = if_uncertain_;
    if (prediction.assumptions.empty()) {
      breach.message += " (an estimate, since data decides which code runs)";
      return;
    }
    breach.message += assumingText(prediction);
    breach.remedy = "State the launch in a [[launch]] of culens.toml, so that nothing has to be assumed.";
  }

  /// A kernel with a prediction can lack the figure too, as one without a loop does. Then it is within the limit.
  void noteNotPredicted(const KernelResult& result) {
    if (result.prediction != nullptr)
      return;
    const std::string remedy = fmt::format("Analyze it for a real architecture, {}.", with_all_predictions);
    omit({&result}, "a kernel that a budget limits was not predicted", remedy);
    add({&result}, "no prediction",
        {.severity = if_uncertain_,
         .message = shortNameOf(result) + " has a budget on its prediction, which this run does not have",
         .remedy = remedy});
  }

  void checkAccessLimit(const AccessLimit& limit) {
    std::vector<std::pair<const Access*, const KernelResult*>> over;
    for (const KernelResult* result : measured_) {
      noteNotPredicted(*result);
      if (result->prediction == nullptr)
        continue;
      for (const Access& access : result->prediction->accesses)
        if (access.space == limit.space && access.basis == Basis::data)
          omit({result}, "the addresses of an access that a budget limits depend on data", "");
        else if (access.space == limit.space && costRatioOf(&access) > limit.ratio)
          over.emplace_back(&access, result);
    }
    std::ranges::stable_sort(over, std::greater(), [](const auto& entry) { return costRatioOf(entry.first); });
    for (const auto& [access, result] : over) {
      Breach breach{.message = fmt::format("the {} in {} {}: {} the ideal, and its budget is at most {:g}×",
                                           accessName(*access), shortNameOf(*result), accessText(*access),
                                           ratioText(*access), limit.ratio),
                    .remedy = accessRemedy(*result->kernel, *access),
                    .file = access->file,
                    .line = access->line};
      if (access->basis == Basis::assumed)
        markUncertain(*result->prediction, breach);
      add({result}, groupOfAccess(*result, *access), std::move(breach));
    }
  }

  void checkInstructions(CodeForm form, const Results& results) {
    if (std::ranges::count(budget_.instructions, form, &InstructionRule::form) == 0)
      return;
    std::map<std::pair<const Unit*, int>, Results> by_target;
    for (const KernelResult* result : results)
      by_target[{result->unit, result->kernel->target}].push_back(result);
    for (const auto& [target, all] : by_target)
      for (std::size_t first = 0; first < all.size(); first += kernels_per_listing) {
        const auto part = std::span(all).subspan(first, std::min(kernels_per_listing, all.size() - first));
        const Results batch(part.begin(), part.end());
        std::vector<Code> sass = form == CodeForm::sass ? code_.sass(batch) : std::vector<Code>();
        for (std::size_t index = 0; index < batch.size(); ++index)
          checkCode(*batch[index], form,
                    form == CodeForm::sass ? std::move(sass[index]) : code_.ptx(*batch[index]));
      }
  }

  void checkCode(const KernelResult& result, CodeForm form, Code code) {
    const std::string_view form_name = form == CodeForm::sass ? "SASS" : "PTX";
    if (code.empty()) {
      addUnchecked(result, form_name,
                   "Check a stored run, not a report file. SASS needs nvdisasm: see `culens doctor`.");
      return;
    }
    const CalledCode called = codeInOtherUnits(result, run_, form, code_);
    code.insert(code.end(), called.code.begin(), called.code.end());
    for (const InstructionRule& rule : budget_.instructions) {
      if (rule.form != form)
        continue;
      const auto matches = [&](const Instruction& instruction) { return rule.matches(instruction.opcode); };
      const auto found = std::ranges::find_if(code, matches);
      if (found == code.end() && called.missing) {
        addUnchecked(result, fmt::format("{} in {}", form_name, *called.missing),
                     "Analyze the unit that defines what the kernel calls too, or narrow the budget.");
        continue;
      }
      if ((found != code.end()) == rule.required)
        continue;
      Breach breach{.message = fmt::format(
                        "the {} of {} has {} {}, which its budget {}", form_name, shortNameOf(result),
                        rule.required ? "no" : fmt::format("{} of", std::count_if(found, code.end(), matches)),
                        rule.pattern, rule.required ? "requires" : "forbids")};
      if (!rule.required && !found->origin.empty() && !result.kernel->library) {
        breach.file = found->origin.back().file;
        breach.line = found->origin.back().line;
      }
      add({&result}, rule.pattern + templateOf(result), std::move(breach));
    }
  }

  /// Where no kernel is named, a target counts whole: a table in it ships too. False if it counts nothing.
  bool checkTotal(const Assessment& head) {
    if (!budget_.max_total_code_bytes)
      return false;
    std::int64_t total = 0;
    std::set<const Target*> whole;
    for (const Unit& unit : head.run->units)
      for (const Target& target : unit.facts->targets)
        if (const Figure bytes = target.imageBytes();
            bytes && budget_.scope.covers({nullptr, &unit, target.arch})) {
          total += *bytes;
          whole.insert(&target);
        }
    for (const KernelResult* result : results_) {
      if (whole.contains(&result->target()))
        continue;
      total += result->kernel->code_bytes.value_or(0);
      if (!result->kernel->code_bytes)
        omit({result}, "a kernel has no machine code, and so no figures", "");
    }
    if (total > budget_.max_total_code_bytes)
      log_.add(Check::over_budget, {}, fmt::format("{} total", budget_.scope.line),
               {.message = fmt::format("the code of {} is {} bytes, and its budget is at most {}",
                                       budget_.scope.text(), total, *budget_.max_total_code_bytes),
                .file = "culens.toml",
                .line = budget_.scope.line});
    return total > 0;
  }

  const Budget& budget_;
  const Run& run_;
  CodeSource& code_;
  BreachLog& log_;
  Severity if_uncertain_; ///< Of a prediction that is missing, or that rests on an assumption.
  Results results_;
  Results measured_;
};

} // namespace

void checkBudgets(const Assessment& head, const Policy& policy, CodeSource& code, BreachLog& log) {
  for (const Budget& budget : policy.budgets)
    BudgetCheck(budget, policy, *head.run, code, log).run(head);
}

} // namespace culens

#include "analyzer/compare/policy.h"

#include "analyzer/findings/rule_table.h"
#include "analyzer/query/file_pattern.h"
#include "analyzer/query/kernel_pattern.h"
#include "analyzer/support/text.h"

#include <algorithm>

namespace culens {
namespace {

using enum Severity;

constexpr std::array<CheckFacts, namesOf(Check{}).size()> check_facts{{
    {error, "A run is empty, unfinished, narrowed or out of date.", "Analyze the whole project again.", false},
    {error, "A unit did not compile.", "`culens report` has the compiler's messages.", false},
    {error, "A kernel spills registers, or more than it did.",
     "Keep fewer values live at once, or allow more registers: `culens tune KERNEL` shows the trade."},
    {error, "An SM holds fewer blocks of a kernel.",
     "`culens tune KERNEL` shows whether __launch_bounds__ wins them back without spills."},
    {error, "Code is no longer built for an architecture.", "Restore the target, or waive it if that is meant."},
    {error, "A kernel had figures, and has none now.",
     "Analyze the same files for real architectures as the baseline did."},
    {error, "A budget is exceeded, or cannot be checked.", "Change the kernel, or its [[budget]] in culens.toml.",
     false},
    {warning, "The device code grew.", "Look for new instantiations and architectures in the units that grew."},
    {{},
     "A unit takes longer to compile, beyond the noise.",
     "`culens report --build` shows where the time goes."},
    {{}, "A unit takes more memory to compile.", "`culens report --build` shows which step needs it."},
    {{}, "A kernel uses more registers.", "`culens show --lines KERNEL` has the live registers by line."},
    {{}, "A kernel has a larger stack.", "`culens show KERNEL` shows what is in local memory."},
    {{}, "A kernel is gone.", "Waive it if that is meant."},
    {warning, "A budget matches no kernel.", "Correct its pattern, or delete it.", false},
    {warning, "A waiver matches nothing.", "Correct its pattern, or delete it.", false},
    {error, "The run that stands for the baseline's commit was an experiment with other flags.",
     "Analyze that commit with `culens history`, with the options of the run that is checked."},
    {{}, "A check could not look at everything.", "", false},
    {warning, "A memory access is predicted to cost more than it did.", "`culens predict KERNEL` shows why."},
}};

} // namespace

const CheckFacts& factsOf(Check check) { return check_facts.at(static_cast<std::size_t>(check)); }

std::vector<std::string> predictedRules() {
  std::vector<std::string> names;
  for (const Rule rule :
       {Rule::misaligned_access, Rule::shared_out_of_bounds, Rule::bank_conflict, Rule::uncoalesced_access})
    names.emplace_back(nameOf(rule));
  return names;
}

bool Scope::covers(const Subject& subject) const {
  const KernelResult* result = subject.result;
  const Unit* unit = result != nullptr ? result->unit : subject.unit;
  if (!archs.empty() &&
      std::ranges::count(archs, result != nullptr ? result->kernel->arch : subject.arch.value_or("")) == 0)
    return false;
  if (file && !(result != nullptr ? isKernelOfPath(*file, *result)
                                  : unit != nullptr && matchesPath(*file, unit->name.file)))
    return false;
  return !kernel || (result != nullptr && matchesKernel(*kernel, *result->kernel));
}

std::string Scope::text() const {
  std::vector<std::string> parts;
  if (kernel)
    parts.push_back("kernel " + *kernel);
  if (file)
    parts.push_back("file " + *file);
  if (!archs.empty())
    parts.push_back("arch " + join(archs, " or "));
  return parts.empty() ? "all kernels" : join(parts, ", ");
}

bool Policy::needsPredictions() const {
  const auto fails = [&](std::string_view check) { return fail_on.contains(check); };
  return fails(nameOf(Check::access_worse)) || std::ranges::any_of(predictedRules(), fails) ||
         std::ranges::any_of(budgets, [](const Budget& budget) {
           return !budget.accesses.empty() ||
                  std::ranges::any_of(budget.limits, [](const Limit& limit) { return limit.metric->predicted; });
         });
}

bool InstructionRule::matches(std::string_view opcode) const {
  // `.f64` and `f64` name no instruction, and would forbid nothing.
  const std::string own = lowercase(pattern);
  const bool is_type =
      own.starts_with("bf16") || own.starts_with("tf32") ||
      (own.size() > 2 && contains("bfsu", own.substr(0, 1)) && parseInteger(own.substr(1, 2)).value_or(0) >= 16);
  const std::string wanted = (own.starts_with('.') ? "*" : is_type ? "*." : "") + own;
  const std::string given = lowercase(opcode);
  const std::vector<std::string_view> needed = split(wanted, '.');
  const std::vector<std::string_view> parts = split(given, '.');
  if (needed.empty() || parts.empty() || !matchesWildcard(needed.front(), parts.front()))
    return false;
  return std::all_of(needed.begin() + 1, needed.end(), [&](std::string_view modifier) {
    return std::any_of(parts.begin() + 1, parts.end(),
                       [&](std::string_view part) { return matchesWildcard(modifier, part); });
  });
}

} // namespace culens

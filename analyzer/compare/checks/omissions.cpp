// Finds where a check could not look, so that its silence there is not taken for a pass.

#include "analyzer/compare/checks/breach_log.h"
#include "analyzer/findings/rules.h"
#include "analyzer/query/run_choice.h"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_set>

namespace culens {
namespace {

using enum Check;

constexpr const char* read_source_remedy = "Analyze without --figures-only, or record with --read-source.";

/// One side may be the report of the other.
bool isOneRun(const Comparison& comparison) {
  const RunInfo& base = comparison.base->run->info;
  const RunInfo& head = comparison.head->run->info;
  return comparison.base == comparison.head ||
         (!base.started_at.empty() && std::tie(base.id, base.started_at, base.root, base.wall_ms) ==
                                          std::tie(head.id, head.started_at, head.root, head.wall_ms));
}

class OmissionFinder {
public:
  OmissionFinder(const Comparison& comparison, const Policy& policy, bool has_baseline, BreachLog& log)
      : comparison_(comparison), policy_(policy), log_(log),
        compares_(has_baseline && (!isOneRun(comparison) || comparison.base_arch)), has_baseline_(has_baseline) {}

  void run() {
    findInRun();
    findInSurroundings();
    for (const Unit& unit : comparison_.head->run->units)
      findInUnit(unit);
    findInKernels();
    if (!compares_)
      return;
    findInBaseline();
    findInChanges();
    findInCosts();
  }

private:
  /// Leaves out the checks that need a baseline if there is none, as that is said once for all kernels.
  void note(std::vector<std::string> checks, const Subject& subject, std::string reason, std::string remedy) {
    std::erase_if(checks, [&](const std::string& name) {
      const auto check = enumNamed<Check>(name);
      return check && !compares_ && factsOf(*check).needs_baseline;
    });
    log_.omit({std::move(checks), std::move(reason), std::move(remedy), {subject}});
  }

  void findInRun() {
    std::vector<std::string> comparing;
    for (const char* name : namesOf(Check{}))
      if (factsOf(*enumNamed<Check>(name)).needs_baseline)
        comparing.emplace_back(name);
    if (!has_baseline_)
      log_.omit({comparing, "there is no baseline", "", {}, true});
    else if (!compares_)
      log_.omit(
          {comparing, "the baseline is the very run that is checked", "Name an earlier run as the baseline."});
    if (const OptionalText& part = comparison_.head->run->info.part;
        part && comparison_.head->run->info.kind != RunKind::inspection)
      note(namesOfChecks({incomplete_run}), {},
           fmt::format("only {} was analyzed, and nothing else is checked", *part), "Analyze the whole project.");
    if (comparison_.head_is_file)
      note({std::string(nameOf(Rule::unsupported_gpu))}, {},
           "a report states its findings, which may be for another list of GPUs", "Check the stored run.");
    for (const auto& [rule, level] : policy_.rule_levels)
      if (!level)
        note({rule}, {}, "it is switched off under [rules] in culens.toml", "");
  }

  void findInSurroundings() {
    const Circumstances& around = comparison_.circumstances;
    if (!around.differs_in.empty())
      note(namesOfChecks({incomplete_run}), {},
           fmt::format("the latest run is not of the checkout, which has another {}", someOf(around.differs_in)),
           currentRunRemedy(comparison_.head->run->info));
    if (!around.new_files_left_out.empty())
      note(allAboutKernels(), {},
           fmt::format("a new file was not analyzed ({})", someOf(around.new_files_left_out)),
           "If it is part of the build, configure and analyze again.");
    if (around.settings_not_applied)
      note(namesOfChecks({over_budget}), {}, fmt::format("{} was not applied", *around.settings_not_applied),
           "Run culens in the folder of that file.");
  }

  void findInUnit(const Unit& unit) {
    const Subject subject{nullptr, &unit};
    if (unit.facts->outcome.status != Status::ok) {
      note(allAboutKernels(), subject, "a unit did not compile", "");
      return;
    }
    const bool is_binary = comparison_.head->run->info.kind == RunKind::inspection;
    for (const char* name : namesOf(Rule{})) {
      const Rule rule = *enumNamed<Rule>(name);
      if (is_binary && infoOf(rule).needs == RuleNeeds::source)
        note({name}, subject, "a binary does not say how its kernels are launched", "Analyze the source.");
      else if (const OptionalText why = whyNotRun(rule, unit))
        note({name}, subject, *why, read_source_remedy);
    }
    // Without the launches, a larger block or more dynamic shared memory goes unseen.
    if (const OptionalText why = is_binary ? std::nullopt : whyNotRun(Rule::launch_will_fail, unit))
      note(namesOfChecks({occupancy_dropped}), subject, *why, read_source_remedy);
    for (const Target& target : unit.facts->targets)
      if (!is_binary && (target.linkage == Linkage::relocatable || target.linkage == Linkage::lto))
        note(withLaunches(
                 {compile_failed, spills_grew, occupancy_dropped, registers_grew, stack_grew, access_worse}),
             {nullptr, &unit, target.arch}, not_linked, link_remedy);
  }

  void findInKernels() {
    std::unordered_set<std::string_view> measured;
    for (const KernelResult& result : comparison_.head->kernels) {
      const Kernel& kernel = *result.kernel;
      if (kernel.registers) {
        findInFigures(result);
        continue;
      }
      // PTX that is shipped beside machine code needs no figures of its own.
      if (measured.empty())
        for (const KernelResult& other : comparison_.head->kernels)
          measured.insert(other.kernel->registers ? std::string_view(other.kernel->id) : "");
      if (!measured.contains(kernel.id))
        note(withLaunches({spills_grew, occupancy_dropped, registers_grew, stack_grew, access_worse}), {&result},
             "a kernel has no machine code, and so no figures", "Compile it for a real architecture with --arch.");
    }
  }

  void findInFigures(const KernelResult& result) {
    if (result.kernel->provisional)
      note(withLaunches({spills_grew, occupancy_dropped, registers_grew, stack_grew, access_worse}), {&result},
           not_linked, link_remedy);
    if (!hasAllSpills(result))
      note(namesOfChecks({spills_grew}), {&result}, "the spills of a kernel are not known",
           "Only ptxas states them, so analyze the source. `culens report` shows what ptxas printed.");
    if (!totalStack(result))
      note(namesOfChecks({stack_grew}), {&result}, "the stack of a kernel is not known", "");
    if (!result.occupancy)
      note(withLaunches({occupancy_dropped}), {&result},
           fmt::format("the occupancy on {} is not known", result.kernel->arch), "");
  }

  void findInBaseline() {
    const std::vector<std::string> comparing =
        namesOfChecks({spills_grew, occupancy_dropped, architecture_lost, registers_grew, stack_grew,
                       kernel_removed, access_worse});
    for (const Unit& unit : comparison_.base->run->units)
      if (unit.facts->outcome.status != Status::ok)
        note(comparing, {nullptr, &unit}, "a unit did not compile in the baseline", "");
      else if (whyNotRun(Rule::launch_will_fail, unit))
        note(namesOfChecks({occupancy_dropped}), {nullptr, &unit}, "the baseline does not know the launches",
             unit.facts->outcome.source_note == source_not_read ? baselineRemedy(comparison_) : "");
    if (comparison_.base->run->info.borrowed_commands)
      note(namesOfChecks({spills_grew, occupancy_dropped, architecture_lost, kernel_unmeasured, access_worse}), {},
           "the baseline was compiled with a later commit's commands, so a change of flags, targets or files does "
           "not show",
           baselineRemedy(comparison_, "--configure 'COMMAND THAT CONFIGURES THE BUILD'"));
    for (const Unit* unit : comparison_.units_left_out_of_base)
      note(comparing, {nullptr, unit}, "the baseline leaves out a file, so its kernels count as new",
           baselineRemedy(comparison_));
    for (const KernelResult* result : comparison_.launches_no_longer_known)
      if (!result->unit->facts->outcome.source_note)
        note(withLaunches({occupancy_dropped}), {result},
             result->launches.empty() ? "the launch of a kernel is no longer known"
                                      : "the size of a launch is no longer a constant in the source",
             "State it in a [[launch]] of culens.toml.");
    if (comparison_.size.base_bytes == 0)
      note(namesOfChecks({code_grew}), {}, "the baseline does not state the size of its code", "");
  }

  void findInChanges() {
    const std::vector<std::string> comparing =
        namesOfChecks({spills_grew, occupancy_dropped, registers_grew, stack_grew, access_worse});
    const auto is_paired = [](const KernelChange& change) { return change.pairing || change.gap; };
    if (comparison_.unchanged == 0 && !comparison_.base->kernels.empty() &&
        std::ranges::none_of(comparison_.changes, is_paired))
      note(comparing, {}, "no kernel of the run is in the baseline",
           "Make sure that it is this project's baseline.");
    const bool targets_chosen =
        comparison_.base->run->info.chosen_archs != comparison_.head->run->info.chosen_archs;
    for (const KernelChange& change : comparison_.changes) {
      if (change.base == nullptr && change.gap == Gap::not_targeted && targets_chosen &&
          change.head->kernel->registers)
        note(comparing, {change.head}, "the baseline was not made for " + change.head->kernel->arch,
             baselineRemedy(comparison_));
      if (change.base == nullptr || (change.head == nullptr && change.gap != Gap::not_analyzed))
        continue;
      if (change.head == nullptr)
        note(comparing, {nullptr, change.base->unit}, "a unit of the baseline was not analyzed", "");
      else if (change.kind != ChangeKind::unmeasured && (change.gap || change.base->kernel->provisional))
        note(comparing, {change.head}, "the baseline has no final figures for a kernel",
             change.head->kernel->provisional ? "" : baselineRemedy(comparison_));
      else if (totalSpills(*change.head) > 0 && !totalSpills(*change.base))
        note(namesOfChecks({spills_grew}), {change.head}, "the baseline does not state the spills of a kernel",
             "");
    }
  }

  void findInCosts() {
    if (!log_.severityOf(time_grew) && !log_.severityOf(memory_grew))
      return;
    for (const Unit* unit : comparison_.units_without_costs)
      note(namesOfChecks({time_grew, memory_grew}), {nullptr, unit},
           "what a unit costs to compile was not measured on both sides",
           "Compare two stored runs or reports, and analyze with --no-cache.");
    for (const CostChange& cost : comparison_.costs)
      if (cost.base_ms && (!cost.base_peak_bytes || !cost.head_peak_bytes))
        note(namesOfChecks({memory_grew}), {nullptr, cost.unit},
             "the memory that a unit takes to compile was not measured on both sides", "");
  }

  static std::vector<std::string> withLaunches(std::initializer_list<Check> checks) {
    std::vector<std::string> names = namesOfChecks(checks);
    names.emplace_back(nameOf(Rule::launch_will_fail));
    return names;
  }

  [[nodiscard]] std::vector<std::string> allAboutKernels() const {
    std::vector<std::string> names =
        namesOfChecks({spills_grew, occupancy_dropped, registers_grew, stack_grew, access_worse});
    if (!policy_.budgets.empty())
      names.emplace_back(nameOf(over_budget));
    for (const char* rule : namesOf(Rule{}))
      names.emplace_back(rule);
    return names;
  }

  static constexpr const char* not_linked = "the device link did not run, so the figures are not final";
  static constexpr const char* link_remedy = "`culens report` says why the code was not linked.";

  const Comparison& comparison_;
  const Policy& policy_;
  BreachLog& log_;
  bool compares_;
  bool has_baseline_;
};

} // namespace

std::vector<std::string> namesOfChecks(std::initializer_list<Check> checks) {
  std::vector<std::string> names;
  for (const Check check : checks)
    names.emplace_back(nameOf(check));
  return names;
}

std::string baselineRemedy(const Comparison& comparison, const std::string& options) {
  const RunInfo& base = comparison.base->run->info;
  const RunInfo& head = comparison.head->run->info;
  if (!head.configuration)
    return "Make both the baseline and this run with `culens analyze`.";
  if (comparison.base_choice.id == 0 || !base.commit || base.dirty == true)
    return "Make the baseline again with `culens analyze`, in the same way as this run.";
  constexpr std::size_t digits = 12;
  const std::string commit = base.commit->substr(0, digits);
  return fmt::format("Run `{}`, and check with `--baseline {}`.", historyCommand(commit, head, options), commit);
}

std::string currentRunRemedy(const RunInfo& head) {
  return fmt::format("To check this very run, name it by its id, {}. Otherwise {}.", head.id,
                     head.kind == RunKind::analysis
                         ? fmt::format("run `culens analyze{}`", head.arguments ? " " + *head.arguments : "")
                         : "make a new one");
}

void findOmissions(const Comparison& comparison, const Policy& policy, bool has_baseline, BreachLog& log) {
  OmissionFinder(comparison, policy, has_baseline, log).run();
}

} // namespace culens

#include "analyzer/compare/verdict.h"

#include "analyzer/compare/checks/breach_log.h"
#include "analyzer/compare/compare.h"
#include "analyzer/compare/finding_index.h"
#include "analyzer/findings/rules.h"
#include "analyzer/query/run_choice.h"
#include "analyzer/support/text.h"

#include <fmt/format.h>

#include <algorithm>

namespace culens {
namespace {

constexpr double notable_code_growth = 0.1;
constexpr std::int64_t notable_code_bytes = 1 << 20;
constexpr std::size_t spill_lines_named = 3;

/// The list of GPUs is a promise of the project's own, so a gap in it fails even if the baseline has it too.
constexpr std::string_view gpu_gap_rule = "unsupported-gpu";

std::string nameIn(const KernelChange& change) {
  std::string name = shortNameOf(change.latest());
  if (change.base == nullptr || change.head == nullptr || shortNameOf(*change.base) == name ||
      change.base->kernel->name == change.head->kernel->name)
    return name;
  return fmt::format("{} ({} {})", name, change.pairing->certain ? "formerly" : "probably the former",
                     shortNameOf(*change.base));
}

std::string reasonForFewerBlocks(const KernelResult& base, const Occupancy& old, const KernelResult& head) {
  std::vector<std::string> reasons;
  const auto note = [&](std::string_view what, Figure before, Figure after, bool any_change = false) {
    if (before && after && (after > before || (any_change && after != before)))
      reasons.push_back(fmt::format("{} {} → {}", what, *before, *after));
  };
  note("registers", base.kernel->registers, head.kernel->registers);
  note("shared memory", base.kernel->shared_bytes, head.kernel->shared_bytes);
  note("dynamic shared memory", old.dynamic_shared, head.occupancy->dynamic_shared);
  note("barriers", base.kernel->barriers, head.kernel->barriers);
  note("block size", old.block, head.occupancy->block, true);
  if (head.occupancy->block_source == LaunchSource::assumed)
    reasons.push_back(fmt::format("at an assumed block of {}", head.occupancy->block));
  return reasons.empty() ? "" : ": " + join(reasons, ", ");
}

class Judge {
public:
  Judge(const Comparison& comparison, const Policy& policy, bool has_baseline)
      : comparison_(comparison), policy_(policy), has_baseline_(has_baseline), log_(policy) {}

  Verdict run(CodeSource& head_code) {
    checkWhole(*comparison_.head, "the run");
    checkCurrent();
    if (has_baseline_) {
      checkWhole(*comparison_.base, "the baseline");
      checkBaselineUnits();
      checkBaselineFlags();
    }
    checkUnits();
    checkFindings();
    for (const KernelChange& change : comparison_.changes)
      checkChange(change);
    for (const KernelResult* result : comparison_.spills_no_longer_known)
      checkSpillsRead(*result);
    checkTargets();
    if (comparison_.base != comparison_.head || comparison_.base_arch)
      checkAccesses(comparison_, policy_, log_);
    checkBudgets(*comparison_.head, policy_, head_code, log_);
    checkSize();
    checkCosts();
    findOmissions(comparison_, policy_, has_baseline_, log_);
    findUnpredicted(*comparison_.head, policy_, log_);
    checkOmissions();
    checkWaivers();

    Verdict verdict{log_.take(), log_.omissions(), {}, has_baseline_};
    for (const char* name : namesOf(Check{}))
      addOutcome(name, verdict);
    for (const char* name : namesOf(Rule{}))
      addOutcome(name, verdict);
    return verdict;
  }

private:
  void addOutcome(const std::string& check, Verdict& verdict) const {
    const bool failed = std::ranges::any_of(
        verdict.breaches, [&](const Breach& breach) { return breach.check == check && breach.fails(); });
    const bool omitted = std::ranges::any_of(verdict.omissions, [&](const Omission& omission) {
      return std::ranges::count(omission.checks, check) > 0;
    });
    if (failed || log_.isOn(check))
      verdict.checks.push_back({check, failed    ? CheckResult::failed
                                       : omitted ? CheckResult::not_run
                                                 : CheckResult::passed});
  }

  /// For projects that want no check to be left out.
  void checkOmissions() {
    if (!log_.severityOf(Check::not_run))
      return;
    for (const Omission& omission : log_.omissions()) {
      const Breach breach{
          .message = fmt::format("{} did not run, because {}", join(omission.checks, ", "), omission.reason),
          .remedy = omission.remedy};
      for (const Subject& subject : omission.subjects.empty() ? std::vector<Subject>(1) : omission.subjects)
        if (!omission.asked_for)
          log_.add(Check::not_run, subject, omission.reason, breach);
    }
  }

  /// A flag that only the baseline had may have given it the very spills that the head has now.
  void checkBaselineFlags() {
    std::vector<std::string> only_there;
    for (const std::string& flag : comparison_.cause.flags.value_or(std::vector<std::string>()))
      if (flag.starts_with("- "))
        only_there.push_back(flag.substr(2));
    const RunInfo& base = comparison_.base->run->info;
    const RunInfo& head = comparison_.head->run->info;
    // Within one clean commit, the flags are all that is compared.
    if (base.commit && base.commit == head.commit && head.dirty != true)
      return;
    const std::vector<std::string> hidden =
        namesOfChecks({Check::spills_grew, Check::occupancy_dropped, Check::registers_grew, Check::stack_grew});
    if (!comparison_.base_choice.made_otherwise) {
      // A file, a label or an id was the user's own choice.
      if (!hasFlagsOf(head, base) && (!only_there.empty() || !comparison_.cause.flags))
        log_.omit({hidden, fmt::format("the baseline was made with {}, and this run was not", *base.added_flags),
                   baselineRemedy(comparison_)});
      return;
    }
    if (only_there.empty())
      return;
    const std::string difference = fmt::format("the baseline, run {}, was compiled with {}, and this run was not",
                                               base.id, join(only_there, " "));
    // Flags of the build folder can differ for harmless reasons, such as a macro with the commit's id.
    const std::string remedy =
        fmt::format("{} To compare with those flags on purpose, name the run by its id, {}.",
                    baselineRemedy(comparison_), base.id);
    if (base.added_flags && base.added_flags != head.added_flags)
      log_.add(Check::baseline_mismatch, {}, "", {.message = difference, .remedy = remedy});
    else
      log_.omit({hidden, difference, remedy});
  }

  void checkWhole(const Assessment& assessment, const std::string& which) {
    const Run& run = *assessment.run;
    std::string fault;
    if (!run.info.complete || !run.unfinished.empty())
      fault = run.unfinished.empty()
                  ? "did not finish"
                  : fmt::format("did not finish {}", counted(std::ssize(run.unfinished), "unit"));
    else if (run.info.shard)
      fault = fmt::format("is only shard {}; `culens merge` joins the shards", *run.info.shard);
    else if (assessment.filtered)
      fault = "is a report of only some of its kernels";
    else if (std::ranges::none_of(assessment.kernels,
                                  [](const KernelResult& result) { return result.kernel->registers.has_value(); }))
      fault = assessment.kernels.empty() ? "has no kernel" : "has figures for no kernel";
    if (!fault.empty())
      log_.add(Check::incomplete_run, {}, which, {.message = which + " " + fault});
  }

  /// An analysis that was forgotten, or that stopped before it began, leaves an older run as the latest.
  void checkCurrent() {
    const RunInfo& head = comparison_.head->run->info;
    if (const std::vector<std::string>& edited = comparison_.circumstances.edited_since; !edited.empty())
      log_.add(Check::incomplete_run, {}, "out of date",
               {.message = fmt::format("the latest run is out of date, since {} changed after it", someOf(edited)),
                .remedy = currentRunRemedy(head),
                .file = edited.front()});
  }

  /// What cannot be compared. These only warn, since the change that mends a broken build has to pass.
  void checkBaselineUnits() {
    std::set<UnitName> read_in_full;
    for (const Unit& unit : comparison_.base->run->units)
      if (unit.facts->outcome.status != Status::ok)
        log_.add(Check::incomplete_run, {nullptr, &unit}, "failed in the baseline",
                 {.severity = Severity::warning,
                  .message = unit.name.display() + " did not compile in the baseline, so its kernels count as new",
                  .remedy = "Compare with a commit that compiles."});
      else if (!unit.facts->outcome.source_note && !unit.facts->launches.empty())
        read_in_full.insert(unit.name);
    for (const Unit& unit : comparison_.head->run->units)
      if (unit.facts->outcome.status == Status::ok && unit.facts->outcome.source_note &&
          read_in_full.contains(unit.name))
        log_.add(Check::kernel_unmeasured, {nullptr, &unit}, "launches",
                 {.severity = Severity::warning,
                  .message = fmt::format("a failing launch in {} may go unseen: {}", unit.name.display(),
                                         *unit.facts->outcome.source_note),
                  .remedy = "Analyze without --figures-only, or record with --read-source."});
  }

  void checkUnits() {
    for (const Unit& unit : comparison_.head->run->units) {
      if (unit.facts->outcome.status == Status::ok)
        continue;
      const Diagnostic* error = firstError(unit.facts->diagnostics);
      const char* fault = unit.facts->outcome.status == Status::timeout       ? " timed out"
                          : error != nullptr && error->phase == Phase::nvlink ? " did not link"
                                                                              : " did not compile";
      Breach breach{.message = unit.name.display() + fault};
      if (error != nullptr) {
        breach.message += ": " + error->message;
        breach.file = error->file;
        breach.line = error->line;
      }
      bool on_any_target = false;
      for (const Target& target : unit.facts->targets)
        if (target.status == TargetStatus::failed) {
          log_.add(Check::compile_failed, {nullptr, &unit, target.arch}, unit.name.display(), breach);
          on_any_target = true;
        }
      if (!on_any_target)
        log_.add(Check::compile_failed, {nullptr, &unit}, unit.name.display(), breach);
    }
  }

  /// Why the baseline could not have had the finding, if nothing else says that it is new.
  [[nodiscard]] OptionalText whyMaybeOld(const Finding& finding) const {
    const auto rule = enumNamed<Rule>(finding.rule);
    if (!rule || !has_baseline_ || comparison_.cause.any())
      return std::nullopt;
    const Assessment& base = *comparison_.base;
    if (std::ranges::any_of(base.run->units, [&](const Unit& unit) { return whyNotRun(*rule, unit).has_value(); }))
      return "the baseline's source was not read";
    const auto is_it = [&](const KernelResult& result) { return result.kernel->id == finding.kernel; };
    const auto is_predicted = [&](const KernelResult& result) {
      return result.prediction != nullptr && is_it(result);
    };
    if (std::ranges::count(predictedRules(), finding.rule) > 0 && std::ranges::any_of(base.kernels, is_it) &&
        std::ranges::none_of(base.kernels, is_predicted))
      return "the baseline has no prediction for a kernel";
    return std::nullopt;
  }

  void addFinding(const Finding& finding, const std::vector<const KernelResult*>& kernels) {
    const auto severity = log_.severityOf(
        finding.rule, finding.severity == Severity::error ? std::optional(Severity::error) : std::nullopt);
    if (!severity)
      return;
    Breach breach = breachOf({&finding});
    breach.severity = *severity;
    if (const OptionalText why = whyMaybeOld(finding)) {
      breach.severity = Severity::warning;
      log_.omit(
          {{finding.rule}, *why + ", so it is not known whether a finding is new", baselineRemedy(comparison_)});
    }
    const std::string group = fmt::format("{}", fmt::ptr(&finding));
    for (const KernelResult* result : kernels)
      log_.addNamed({result}, group, breach);
    if (kernels.empty())
      log_.addNamed({.arch = finding.arch}, group, breach);
  }

  void checkFindings() {
    const auto always_counts = [&](const Finding& finding) {
      return !has_baseline_ || finding.rule == gpu_gap_rule;
    };
    const Assessment& head = *comparison_.head;
    for (const auto& [finding, kernels] : comparison_.new_findings)
      if (!always_counts(*finding))
        addFinding(*finding, kernels);
    if (std::ranges::none_of(head.findings, always_counts))
      return;
    std::map<const Finding*, std::vector<const KernelResult*>> kernels;
    for (const auto& [result, findings] : indexFindings(head))
      for (const Finding* finding : findings)
        if (result != nullptr)
          kernels[finding].push_back(result);
    for (const Finding& finding : head.findings)
      if (always_counts(finding)) {
        std::ranges::sort(kernels[&finding]);
        addFinding(finding, kernels[&finding]);
      }
  }

  void add(Check check, const KernelChange& change, Breach breach) {
    if (change.latest().kernel->provisional)
      breach.message += " (before the device link)";
    log_.add(check, {&change.latest()}, templateOf(change.latest()), std::move(breach), change.base);
  }

  void checkSpills(const KernelChange& change) {
    const std::int64_t now = totalSpills(*change.head).value_or(0);
    if (now <= policy_.spill_tolerance)
      return;
    const bool is_new = change.base == nullptr && (!change.gap || change.gap == Gap::not_targeted);
    const Figure before = is_new ? 0 : change.base != nullptr ? totalSpills(*change.base) : std::nullopt;
    Breach breach{.message = fmt::format("{} spills {}", nameIn(change), counted(now, "byte"))};
    if (!before) {
      breach.severity = Severity::warning;
      breach.message += ", and the baseline has no figure to hold that against";
    } else if (change.gap == Gap::no_figures && !change.head->callees.empty() &&
               *change.head->kernel->spill_stores + *change.head->kernel->spill_loads - *before <=
                   policy_.spill_tolerance) {
      // Before the link, the spills of a callee in another unit were not counted.
      breach.severity = Severity::warning;
      breach.message += " with its callees, and the baseline's figure is from before the device link";
    } else if (now - *before > policy_.spill_tolerance) {
      breach.message += is_new ? ", and is new" : fmt::format(", up from {}", *before);
    } else if (!change.pairing->certain) {
      breach.severity = Severity::warning;
      breach.message += ", which passes only if it is that kernel";
    } else {
      return;
    }
    for (const SpillLine& line : change.spill_lines)
      if (breach.related.size() < spill_lines_named)
        breach.related.push_back({line.file, line.line,
                                  fmt::format("spill instructions {} → {}{}", line.base_instructions,
                                              line.head_instructions, line.loop_depth > 0 ? ", in a loop" : "")});
    add(Check::spills_grew, change, std::move(breach));
  }

  /// A failed unit and a lost target are breaches of their own, which say it once for all their kernels.
  void checkMissing(const KernelChange& change) {
    const KernelResult& base = *change.base;
    if (change.kind == ChangeKind::removed && change.on_other_archs && !comparison_.base_arch)
      add(Check::architecture_lost, change,
          {.message = nameIn(change) + " is no longer compiled for " + base.kernel->arch});
    else if (change.kind == ChangeKind::removed)
      add(Check::kernel_removed, change, {.message = nameIn(change) + " is gone"});
    else if (change.gap == Gap::not_analyzed)
      log_.add(Check::kernel_unmeasured, {&base}, base.unit->name.display(),
               {.message = base.unit->name.display() + " was not analyzed, and is not known to be deleted",
                .file = base.unit->name.file});
    else if (change.gap == Gap::no_figures && !isUnlinkedRecording(change))
      log_.add(Check::kernel_unmeasured, {&base}, base.unit->name.display(),
               {.message = nameIn(change) + (change.head != nullptr && change.head->kernel->registers
                                                 ? " has figures only from before the device link"
                                                 : " has no figures any more")});
    else if (change.gap == Gap::not_targeted && change.on_other_archs && !unitLostTarget(base.kernel->arch))
      add(Check::architecture_lost, change,
          {.message = nameIn(change) + " moved to a unit without " + base.kernel->arch});
  }

  /// A recording never sees the device link. That is named as not run, and is no fault of the change.
  [[nodiscard]] bool isUnlinkedRecording(const KernelChange& change) const {
    return comparison_.head->run->info.kind == RunKind::recording && change.head != nullptr &&
           change.head->kernel->provisional;
  }

  /// A binary does not state spills. Anywhere else, ptxas printed something that was not understood.
  void checkSpillsRead(const KernelResult& result) {
    if (comparison_.head->run->info.kind != RunKind::inspection && !result.unit->facts->steps.empty())
      log_.add(Check::kernel_unmeasured, {&result}, "spills " + result.unit->name.display(),
               {.message = fmt::format("the spills of {} are no longer known", shortNameOf(result)),
                .remedy = "ptxas may word its report in a way that this version of culens cannot read."});
  }

  [[nodiscard]] bool unitLostTarget(const std::string& arch) const {
    return std::ranges::any_of(comparison_.targets,
                               [&](const TargetChange& target) { return target.lost && target.arch == arch; });
  }

  void checkChange(const KernelChange& change) {
    if (change.head == nullptr || change.kind == ChangeKind::unmeasured) {
      checkMissing(change);
      return;
    }
    checkSpills(change);
    if (change.base == nullptr || change.gap)
      return;
    const KernelResult& base = *change.base;
    const KernelResult& head = *change.head;
    if (const std::optional<Occupancy> old = occupancyBefore(base, head);
        old && head.occupancy->blocks_per_sm < old->blocks_per_sm && head.occupancy->fraction < old->fraction)
      add(Check::occupancy_dropped, change,
          {.message = fmt::format("{} fits {} per SM, down from {} (occupancy {:.0f}% → {:.0f}%){}",
                                  nameIn(change), counted(head.occupancy->blocks_per_sm, "block"),
                                  old->blocks_per_sm, old->fraction * 100, head.occupancy->fraction * 100,
                                  reasonForFewerBlocks(base, *old, head))});
    for (const auto& [check, noun, before, after] :
         {std::tuple(Check::registers_grew, "registers", base.kernel->registers, head.kernel->registers),
          std::tuple(Check::stack_grew, "bytes of stack", totalStack(base), totalStack(head))})
      if (before && after > before && log_.severityOf(check))
        add(check, change,
            {.message = fmt::format("{} uses {} {}, up from {}", nameIn(change), *after, noun, *before)});
  }

  void checkTargets() {
    for (const TargetChange& target : comparison_.targets)
      if (target.lost)
        for (const Unit* unit : target.units)
          log_.add(Check::architecture_lost, {nullptr, unit, target.arch}, target.arch,
                   {.message = fmt::format("{} is no longer a target of {}", target.arch, unit->name.display())});
  }

  void checkSize() {
    const auto& [name, before, after] = comparison_.size;
    const auto allowed = static_cast<double>(before) * policy_.max_code_growth.value_or(notable_code_growth);
    if (before == 0 || static_cast<double>(after - before) <= allowed ||
        (!policy_.max_code_growth && after - before < notable_code_bytes))
      return;
    const SizeChange& most = comparison_.size_by_unit.front();
    log_.add(Check::code_grew, {}, "",
             {.message = fmt::format("the device code grew from {} to {} ({:+.0f}%); {} gained the most, {}",
                                     formatBytes(before), formatBytes(after),
                                     100.0 * static_cast<double>(after - before) / static_cast<double>(before),
                                     most.name, formatBytes(most.head_bytes - most.base_bytes))});
  }

  void checkCosts() {
    for (const CostChange& cost : comparison_.costs) {
      const Subject subject{nullptr, cost.unit};
      const std::string name = cost.unit->name.display();
      if (cost.time_stands_out &&
          cost.head_ms > cost.base_ms.value_or(0) * (1 + policy_.max_time_growth.value_or(0)))
        log_.add(Check::time_grew, subject, name,
                 {.message = fmt::format("{} takes {} to compile, {}{}", name, formatDuration(cost.head_ms),
                                         cost.base_ms ? "up from " + formatDuration(*cost.base_ms) : "and is new",
                                         cost.slowest != nullptr
                                             ? fmt::format("; {} takes {} in ptxas", shortNameOf(*cost.slowest),
                                                           formatDuration(*cost.slowest->ptxas_ms))
                                             : "")});
      if (cost.memory_stands_out &&
          static_cast<double>(*cost.head_peak_bytes) >
              static_cast<double>(*cost.base_peak_bytes) * (1 + policy_.max_memory_growth.value_or(0)))
        log_.add(Check::memory_grew, subject, name,
                 {.message = fmt::format("{} takes {} of memory to compile, up from {}", name,
                                         formatBytes(*cost.head_peak_bytes), formatBytes(*cost.base_peak_bytes))});
    }
  }

  [[nodiscard]] bool coversAnything(const Scope& scope) const {
    for (const Assessment* side : {comparison_.head.get(), comparison_.base.get()})
      if (std::ranges::any_of(side->kernels,
                              [&](const KernelResult& result) { return scope.covers({&result}); }) ||
          std::ranges::any_of(side->run->units, [&](const Unit& unit) { return scope.covers({nullptr, &unit}); }))
        return true;
    return false;
  }

  /// One that stands ready for kernels that are there, as for a vendored folder, is only a note.
  void checkWaivers() {
    for (const Waiver& waiver : policy_.waivers) {
      if (log_.used(waiver))
        continue;
      const bool in_place = coversAnything(waiver.scope);
      log_.add(Check::unused_waiver, {}, std::to_string(waiver.scope.line),
               {.severity = in_place && !policy_.fail_on.contains(nameOf(Check::unused_waiver)) ? Severity::info
                                                                                                : Severity::error,
                .message = fmt::format("the waiver of {} for {} {}", join(waiver.checks, ", "),
                                       waiver.scope.text(), in_place ? "was not needed" : "matches nothing"),
                .remedy = in_place ? "If the baseline has taken the change in, delete it." : "",
                .file = "culens.toml",
                .line = waiver.scope.line});
    }
  }

  const Comparison& comparison_;
  const Policy& policy_;
  bool has_baseline_;
  BreachLog log_;
};

} // namespace

Verdict judge(const Comparison& comparison, const Policy& policy, CodeSource& head_code, bool has_baseline) {
  return Judge(comparison, policy, has_baseline).run(head_code);
}

} // namespace culens

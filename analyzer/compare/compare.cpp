#include "analyzer/compare/compare.h"

#include "analyzer/compare/access_changes.h"
#include "analyzer/compare/causes.h"
#include "analyzer/compare/pairing.h"
#include "analyzer/compare/pairs.h"
#include "analyzer/findings/launch_choice.h"
#include "analyzer/model/arch.h"
#include "analyzer/model/metrics.h"

#include <algorithm>
#include <cmath>
#include <set>

namespace culens {
namespace {

/// sm_90 and sm_90a run on the same GPUs.
bool sameGpus(const std::string& left, const std::string& right) {
  const auto a = parseArch(left);
  const auto b = parseArch(right);
  return left == right || (a && b && a->number == b->number && a->is_virtual == b->is_virtual);
}

const Target* targetFor(const Unit& unit, const std::string& arch) {
  const auto found =
      std::ranges::find_if(unit.facts->targets, [&](const Target& target) { return sameGpus(target.arch, arch); });
  return found != unit.facts->targets.end() ? &*found : nullptr;
}

/// A figure that one side does not state, as a binary does not its spills, is no difference.
std::int64_t growth(Figure base, Figure head) { return base && head ? *head - *base : 0; }

std::int64_t occupancyLost(const KernelResult& base, const KernelResult& head) {
  const std::optional<Occupancy> before = occupancyBefore(base, head);
  return before ? std::lround((before->fraction - head.occupancy->fraction) * 1e4) : 0;
}

bool figuresDiffer(const KernelResult& base, const KernelResult& head) {
  constexpr double least_difference = 0.5e-4; // Occupancies closer than this are the same.
  return std::ranges::any_of(allMetrics(), [&](const Metric& metric) {
    const std::optional<double> before = metric.change.counts ? metric.readToCompare(base) : std::nullopt;
    const std::optional<double> after = before ? metric.readToCompare(head) : std::nullopt;
    return after && std::abs(*after - *before) >= least_difference;
  });
}

/// How much worse, by each figure in the order of their weight.
std::array<std::int64_t, 4> harmOf(const KernelChange& change) {
  if (change.head == nullptr || change.kind == ChangeKind::unmeasured)
    return {};
  const KernelResult& head = *change.head;
  if (change.base == nullptr || change.gap)
    return {totalSpills(head).value_or(0)};
  const KernelResult& base = *change.base;
  return {growth(totalSpills(base), totalSpills(head)), occupancyLost(base, head),
          growth(totalStack(base), totalStack(head)), growth(base.kernel->registers, head.kernel->registers)};
}

Effect effectOf(const KernelChange& change) {
  const auto harm = harmOf(change);
  if (change.kind == ChangeKind::unmeasured || harm[0] > 0 || harm[1] > 0)
    return Effect::worse;
  if (const Effect by_accesses = effectOfAccesses(change); by_accesses != Effect::neutral)
    return by_accesses;
  return harm > decltype(harm){} ? Effect::worse : harm < decltype(harm){} ? Effect::better : Effect::neutral;
}

void sortWorstFirst(std::vector<KernelChange>& changes) {
  std::vector<std::pair<std::array<std::int64_t, 9>, std::size_t>> order;
  for (const KernelChange& change : changes) {
    const auto harm = harmOf(change);
    // Among improvements the largest comes first too.
    const std::int64_t sign = change.effect == Effect::better ? 1 : -1;
    const bool cannot_launch = change.effect == Effect::worse && change.head != nullptr &&
                               change.head->occupancy && change.head->occupancy->blocks_per_sm == 0;
    const std::int64_t rank = cannot_launch ? 0 : change.effect == Effect::neutral ? 3 : 1 + (sign + 1) / 2;
    const std::int64_t grown = change.base != nullptr && change.head != nullptr
                                   ? growth(change.base->kernel->code_bytes, change.head->kernel->code_bytes)
                                   : 0;
    const std::int64_t accesses =
        effectOfAccesses(change) != Effect::neutral ? std::lround(change.accesses.front().share * 1e4) : 0;
    order.push_back({{rank, std::min<std::int64_t>(sign * harm[0], 0), std::min<std::int64_t>(sign * harm[1], 0),
                      change.kind == ChangeKind::unmeasured ? 0 : 1, -accesses, sign * harm[2], sign * harm[3],
                      -std::abs(grown), static_cast<std::int64_t>(change.kind)},
                     order.size()});
  }
  std::ranges::sort(order);
  std::vector<KernelChange> sorted;
  sorted.reserve(changes.size());
  for (const auto& entry : order)
    sorted.push_back(std::move(changes[entry.second]));
  changes = std::move(sorted);
}

/// One run's units and kernels.
struct Side {
  Side(const Assessment& of, const OptionalText& only)
      : assessment(of), arch(only), kernels(kernelsOf(of, only)),
        unfinished(of.run->unfinished.begin(), of.run->unfinished.end()) {
    for (const Unit& unit : of.run->units)
      units[unit.name] = &unit;
  }

  [[nodiscard]] const Unit* unitNamed(const UnitName& name) const {
    const auto found = units.find(name);
    return found != units.end() ? found->second : nullptr;
  }

  const Assessment& assessment;
  OptionalText arch;
  std::vector<PairedKernel> kernels;
  std::set<UnitName> unfinished;
  std::map<UnitName, const Unit*> units;
};

class Comparer {
public:
  Comparer(Comparison& comparison, const CompareOptions& options, CodeSource& base_code, CodeSource& head_code)
      : comparison_(comparison), options_(options), base_code_(base_code), head_code_(head_code),
        base_(*comparison.base, options.base_arch), head_(*comparison.head, options.head_arch) {}

  void run() {
    limitReach();
    pairKernels(base_.kernels, head_.kernels, base_code_, head_code_);
    const std::vector<UnitPair> units = pairUnits();
    comparison_.changes.reserve(head_.assessment.kernels.size());
    for (const PairedKernel& kernel : head_.kernels)
      pairResults(kernel.partner, &kernel);
    for (const PairedKernel& kernel : base_.kernels)
      if (kernel.partner == nullptr)
        pairResults(&kernel, nullptr);

    std::vector<KernelChange>& changes = comparison_.changes;
    classifyChanges(changes, base_code_, head_code_);
    std::vector<ResultPair> pairs;
    for (KernelChange& change : changes)
      if (change.kind != ChangeKind::unmeasured) {
        pairs.emplace_back(change.base, change.head);
        noteAccesses(change);
      }
    comparison_.unchanged = static_cast<std::int64_t>(std::erase_if(changes, [](const KernelChange& change) {
      return change.kind == ChangeKind::changed && !change.gap &&
             change.code.value_or(CodeClass::identical) == CodeClass::identical &&
             !figuresDiffer(*change.base, *change.head) && change.accesses.empty() &&
             (change.code || (!lostSightOfAccesses(change) && !hotLoopChanged(change)));
    }));
    for (KernelChange& change : changes)
      explain(change);
    sortWorstFirst(changes);

    noteBlindSpots(units, pairs);
    compareFindings(pairs, comparison_);
    compareSizes(units, comparison_);
    if (!options_.base_arch) {
      compareTargets(units);
      compareCosts(units, pairs, options_.history(), comparison_);
    }
  }

private:
  bool isDeleted(const Unit& unit) {
    const auto [entry, is_new] = deleted_.try_emplace(&unit);
    // A file that is still in the run has lost one of its commands.
    const auto next = head_.units.lower_bound({unit.name.file});
    if (is_new)
      entry->second =
          (next != head_.units.end() && next->first.file == unit.name.file) || options_.is_deleted(unit.name.file);
    return entry->second;
  }

  void limitReach() {
    for (auto [side, other] : {std::pair(&base_, &head_), std::pair(&head_, &base_)})
      for (PairedKernel& kernel : side->kernels) {
        const Unit* unit = other->unitNamed(kernel.unit().name);
        kernel.in_new_unit = unit == nullptr;
        if (unit != nullptr ? unit->facts->outcome.status != Status::ok
                            : other->unfinished.contains(kernel.unit().name))
          kernel.reach = PairedKernel::Reach::same_name;
        else if (side == &base_ && unit == nullptr && !isDeleted(kernel.unit()))
          kernel.reach = PairedKernel::Reach::new_units;
      }
  }

  /// By name, or by where a unit's kernels went. What the head could not measure is left out.
  std::vector<UnitPair> pairUnits() {
    for (const Unit& unit : head_.assessment.run->units)
      if (const Unit* before = base_.unitNamed(unit.name))
        counterparts_.insert({{before, &unit}, {&unit, before}});
    for (const PairedKernel& kernel : base_.kernels)
      if (kernel.partner != nullptr && kernel.in_new_unit && kernel.partner->in_new_unit &&
          !counterparts_.contains(&kernel.unit()) && !counterparts_.contains(&kernel.partner->unit()))
        counterparts_.insert(
            {{&kernel.unit(), &kernel.partner->unit()}, {&kernel.partner->unit(), &kernel.unit()}});

    std::vector<UnitPair> units;
    for (const Unit& unit : head_.assessment.run->units) {
      const Unit* before = counterpartOf(unit);
      if (before != nullptr)
        addCause(comparison_.cause, *causeFor(*before, unit));
      else if (!unit.facts->sources.empty() && !base_.units.empty())
        addCause(comparison_.cause, {.sources = {{unit.name.file}}});
      if (unit.facts->outcome.status == Status::ok &&
          (before == nullptr || before->facts->outcome.status == Status::ok))
        units.emplace_back(before, &unit);
    }
    for (const Unit& unit : base_.assessment.run->units)
      if (counterpartOf(unit) == nullptr && !head_.unfinished.contains(unit.name) && isDeleted(unit))
        units.emplace_back(&unit, nullptr);
    return units;
  }

  [[nodiscard]] const Unit* counterpartOf(const Unit& unit) const {
    const auto found = counterparts_.find(&unit);
    return found != counterparts_.end() ? found->second : nullptr;
  }

  std::shared_ptr<const Cause> causeFor(const Unit& base, const Unit& head) {
    std::shared_ptr<const Cause>& cause = causes_[{&base, &head}];
    if (!cause)
      cause = std::make_shared<const Cause>(causeOf(base, head));
    return cause;
  }

  /// Why the other side has no result for this one; absent if that is because it has no such kernel.
  std::optional<Gap> gapFor(const KernelResult& result, const PairedKernel* partner, const Side& other) {
    const Unit* unit = partner != nullptr ? &partner->unit() : counterpartOf(*result.unit);
    if (unit == nullptr) {
      if (other.unfinished.contains(result.unit->name))
        return Gap::unfinished;
      return &other == &head_ && !isDeleted(*result.unit) ? std::optional(Gap::not_analyzed) : std::nullopt;
    }
    const Target* target = targetFor(*unit, other.arch.value_or(result.kernel->arch));
    if (target != nullptr ? target->status == TargetStatus::failed : unit->facts->outcome.status != Status::ok)
      return Gap::failed;
    if (target == nullptr)
      return Gap::not_targeted;
    if (other.assessment.filtered)
      return Gap::not_analyzed;
    // Such a target lists its kernels only if it has PTX, and no other target has their machine code.
    if (target->status == TargetStatus::not_measured && (partner != nullptr || unit->facts->kernels.empty()))
      return Gap::no_figures;
    return std::nullopt;
  }

  void addPair(const KernelResult& base, const KernelResult& head, const Pairing& pairing) {
    const bool renamed = base.kernel->name != head.kernel->name || base.unit->name != head.unit->name;
    KernelChange change{renamed ? ChangeKind::renamed : ChangeKind::changed, &base, &head};
    change.pairing = pairing;
    const auto certainty = [](const Kernel& kernel) { return !kernel.registers ? 0 : kernel.provisional ? 1 : 2; };
    if (certainty(*head.kernel) < certainty(*base.kernel))
      change.kind = ChangeKind::unmeasured;
    if (certainty(*head.kernel) != certainty(*base.kernel))
      change.gap = Gap::no_figures;
    comparison_.changes.push_back(std::move(change));
  }

  void pairResults(const PairedKernel* base, const PairedKernel* head) {
    std::vector<const KernelResult*> before = base != nullptr ? base->results : decltype(before)();
    std::vector<const KernelResult*> after = head != nullptr ? head->results : decltype(after)();
    // Two targets can make code for one SM, so the closest match goes first.
    for (int looseness = 0; looseness < 3 && !before.empty(); ++looseness)
      std::erase_if(after, [&](const KernelResult* now) {
        const auto old = std::ranges::find_if(before, [&](const KernelResult* candidate) {
          const std::string& arch = candidate->kernel->arch;
          if (looseness == 2)
            return options_.base_arch || sameGpus(arch, now->kernel->arch);
          return arch == now->kernel->arch &&
                 (looseness == 1 || candidate->target().virtual_arch == now->target().virtual_arch);
        });
        if (old == before.end())
          return false;
        addPair(**old, *now, head->pairing);
        before.erase(old);
        return true;
      });

    for (const KernelResult* result : after)
      comparison_.changes.push_back({.kind = ChangeKind::added,
                                     .head = result,
                                     .gap = gapFor(*result, base, base_),
                                     .on_other_archs = base != nullptr});
    for (const KernelResult* result : before) {
      std::optional<Gap> gap = gapFor(*result, head, head_);
      if (gap == Gap::no_figures && !result->kernel->registers)
        continue; // Its PTX now has machine code beside it.
      comparison_.changes.push_back({.kind = gap ? ChangeKind::unmeasured : ChangeKind::removed,
                                     .base = result,
                                     .gap = gap,
                                     .on_other_archs = head != nullptr});
    }
  }

  void noteAccesses(KernelChange& change) {
    if (change.base == nullptr || change.head == nullptr || !change.head->kernel->registers)
      return;
    if (const auto why = whyAccessesNotCompared(change))
      comparison_.accesses_not_compared.emplace_back(change.head, *why);
    else
      change.accesses = compareAccesses(change);
  }

  void explain(KernelChange& change) {
    change.effect = effectOf(change);
    if (harmOf(change)[0] > 0)
      change.spill_lines = gainedSpillLines(change, base_code_, head_code_);
    const Unit* base = change.base != nullptr ? change.base->unit : counterpartOf(*change.head->unit);
    const Unit* head = change.head != nullptr ? change.head->unit : counterpartOf(*change.base->unit);
    if (base != nullptr && head != nullptr)
      change.cause = causeFor(*base, *head);
  }

  void noteBlindSpots(const std::vector<UnitPair>& units, const std::vector<ResultPair>& pairs) {
    for (const auto& [base, head] : units) {
      if (base == nullptr && (base_.assessment.run->info.part || options_.was_in_base(head->name.file)))
        comparison_.units_left_out_of_base.push_back(head);
      if (base == nullptr || head == nullptr || (!base->samples.steps.empty() && !head->samples.steps.empty()))
        continue;
      if (const Cause& cause = *causeFor(*base, *head); cause.any() || !cause.sources)
        comparison_.units_without_costs.push_back(head);
    }
    const auto was_lost = [](LaunchSource before, LaunchSource after) {
      const auto is_stated = [](LaunchSource by) {
        return by == LaunchSource::launch || by == LaunchSource::config;
      };
      return is_stated(before) && !is_stated(after);
    };
    for (const auto& [base, head] : pairs) {
      if (base == nullptr || head == nullptr)
        continue;
      if (totalSpills(*base) && !totalSpills(*head))
        comparison_.spills_no_longer_known.push_back(head);
      if (base->occupancy && head->occupancy &&
          (was_lost(base->occupancy->block_source, head->occupancy->block_source) ||
           was_lost(base->occupancy->dynamic_shared_source, head->occupancy->dynamic_shared_source)))
        comparison_.launches_no_longer_known.push_back(head);
    }
  }

  void compareTargets(const std::vector<UnitPair>& units) {
    std::map<std::pair<bool, std::string>, std::vector<const Unit*>> changed;
    for (const auto& [base, head] : units)
      if (base != nullptr && head != nullptr)
        for (const auto& [lost, from, other] : {std::tuple(true, base, head), std::tuple(false, head, base)})
          for (const Target& target : from->facts->targets)
            if (targetFor(*other, target.arch) == nullptr)
              if (std::vector<const Unit*>& list = changed[{lost, target.arch}];
                  list.empty() || list.back() != head)
                list.push_back(head);
    for (auto& [key, list] : changed)
      comparison_.targets.push_back({key.second, key.first, std::move(list)});
    std::ranges::stable_sort(comparison_.targets, archBefore, &TargetChange::arch);
  }

  Comparison& comparison_;
  const CompareOptions& options_;
  CodeSource& base_code_;
  CodeSource& head_code_;
  Side base_;
  Side head_;
  std::map<const Unit*, bool> deleted_;
  std::map<const Unit*, const Unit*> counterparts_; ///< In both directions.
  std::map<UnitPair, std::shared_ptr<const Cause>> causes_;
};

} // namespace

std::optional<Occupancy> occupancyBefore(const KernelResult& base, const KernelResult& head) {
  if (!base.occupancy || !head.occupancy)
    return std::nullopt;
  const Occupancy& before = *base.occupancy;
  const Occupancy& after = *head.occupancy;
  const auto known = [](LaunchSource one, LaunchSource other) {
    return one != LaunchSource::assumed && other != LaunchSource::assumed;
  };
  BlockDemand demand = demandOf(*base.kernel);
  demand.threads = (known(before.block_source, after.block_source) ? before : after).block;
  demand.dynamic_shared =
      (known(before.dynamic_shared_source, after.dynamic_shared_source) ? before : after).dynamic_shared;
  const ArchLimits* limits = limitsOf(base.kernel->arch);
  if (limits == nullptr || (demand.threads == before.block && demand.dynamic_shared == before.dynamic_shared))
    return before;
  // A block that only the head can launch says nothing about the base.
  Occupancy alike = computeOccupancy(*limits, demand);
  return alike.blocks_per_sm > 0 || after.blocks_per_sm == 0 ? alike : before;
}

Comparison compare(std::shared_ptr<const Assessment> base, std::shared_ptr<const Assessment> head,
                   const CompareOptions& options, CodeSource& base_code, CodeSource& head_code) {
  Comparison comparison{std::move(base), std::move(head), options.base_arch, options.head_arch};
  Comparer(comparison, options, base_code, head_code).run();
  return comparison;
}

} // namespace culens

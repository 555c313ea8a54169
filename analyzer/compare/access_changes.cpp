#include "analyzer/compare/access_changes.h"

#include "analyzer/findings/access_costs.h"

#include <algorithm>
#include <functional>
#include <map>
#include <set>

namespace culens {
namespace {

using Accesses = std::vector<const Access*>;

/// Warps are sampled, so a smaller difference can come from which ones were.
constexpr double least_factor = 1.2;
/// Of the work of the kernel's busiest unit.
constexpr double least_share_that_matters = 0.05;
/// An access that weighs so many times as much as another is not taken for the same one.
constexpr double most_share_factor = 4;

std::set<std::string_view> assumedInputs(const Prediction& prediction) {
  std::set<std::string_view> names;
  for (const Assumption& assumption : prediction.assumptions)
    names.insert(assumption.name);
  return names;
}

Accesses accessesOf(const Prediction& prediction, bool above_ideal) {
  Accesses found;
  for (const Access& access : prediction.accesses)
    if (access.cost && access.ideal > 0 && (access.cost > access.ideal) == above_ideal)
      found.push_back(&access);
  return found;
}

bool doAsMuch(const Access& left, const Access& right) {
  return std::tie(left.kind, left.width, left.requests) == std::tie(right.kind, right.width, right.requests);
}

bool costTheSame(const Access& left, const Access& right) {
  return doAsMuch(left, right) && left.cost == right.cost && left.ideal == right.ideal;
}

bool isUntouched(const Access& left, const Access& right) {
  return costTheSame(left, right) && left.line == right.line;
}

bool weighAlike(const Access& left, const Access& right) {
  const auto [least, most] = std::minmax(left.share, right.share);
  return left.kind == right.kind && most <= least * most_share_factor + least_share_that_matters;
}

/// As in a larger or a smaller launch.
bool wasteTheSame(const Access& left, const Access& right) {
  const auto [least, most] = std::minmax({costRatioOf(&left), costRatioOf(&right)});
  return weighAlike(left, right) && most < least * least_factor;
}

/// Moves the pairs that fit out of the two lists. Of several partners, the nearest in cost is taken.
void pairBy(bool (*fits)(const Access&, const Access&), Accesses& base, Accesses& head,
            std::vector<AccessChange>& pairs) {
  std::erase_if(head, [&](const Access* now) {
    const auto distance = [&](const Access* old) {
      return std::tuple(old->space != now->space || !fits(*old, *now),
                        std::abs(costRatioOf(old) - costRatioOf(now)), std::abs(old->share - now->share));
    };
    const auto partner = std::ranges::min_element(base, {}, distance);
    if (partner == base.end() || std::get<0>(distance(*partner)))
      return false;
    pairs.push_back({*partner, now});
    base.erase(partner);
    return true;
  });
}

std::vector<AccessChange> pairAccesses(const Prediction& before, const Prediction& after) {
  Accesses base = accessesOf(before, true);
  Accesses head = accessesOf(after, true);
  std::vector<AccessChange> pairs;
  for (const auto fits : {isUntouched, costTheSame, wasteTheSame, doAsMuch, weighAlike})
    pairBy(fits, base, head, pairs);
  // A baseline file leaves out the ideal accesses. They count like no partner, and only show where a line went.
  Accesses ideal_base = accessesOf(before, false);
  Accesses ideal_head = accessesOf(after, false);
  pairBy(doAsMuch, ideal_base, head, pairs);
  pairBy(doAsMuch, base, ideal_head, pairs);
  for (const Access* access : head)
    pairs.push_back({nullptr, access});
  for (const Access* access : base)
    pairs.push_back({access, nullptr});
  return pairs;
}

std::ptrdiff_t accessesOfData(const KernelResult& result) {
  return std::ranges::count(result.prediction->accesses, Basis::data, &Access::basis);
}

std::map<std::string_view, int> mixOf(const Prediction& prediction) {
  std::map<std::string_view, int> mix;
  if (prediction.hot_loop)
    for (const MixEntry& entry : prediction.hot_loop->mix)
      mix[entry.category] = entry.instructions;
  return mix;
}

bool bothPredicted(const KernelChange& change) {
  return change.base != nullptr && change.head != nullptr && change.base->prediction != nullptr &&
         change.head->prediction != nullptr;
}

} // namespace

double costRatioOf(const Access* access) {
  return access != nullptr && access->cost && access->ideal > 0
             ? static_cast<double>(*access->cost) / static_cast<double>(*access->ideal)
             : 1;
}

std::optional<std::string_view> whyAccessesNotCompared(const KernelChange& change) {
  if (!bothPredicted(change))
    return change.head->prediction == nullptr ? "a kernel's accesses were not predicted"
                                              : "a kernel's accesses were not predicted in the baseline";
  // Learning more about a launch changes the prediction, and not the kernel.
  const auto before = assumedInputs(*change.base->prediction);
  const auto after = assumedInputs(*change.head->prediction);
  if (before.contains("block") != after.contains("block") ||
      (before != after && change.code == CodeClass::identical))
    return "a kernel's launch is known on one side and assumed on the other";
  return std::nullopt;
}

std::vector<AccessChange> compareAccesses(const KernelChange& change) {
  std::vector<AccessChange> changes;
  for (AccessChange pair : pairAccesses(*change.base->prediction, *change.head->prediction)) {
    pair.worse = costRatioOf(pair.head) > costRatioOf(pair.base);
    const auto [cheap, dear] = pair.worse ? std::pair(pair.base, pair.head) : std::pair(pair.head, pair.base);
    // An access that now depends on data has lost its number, which is no improvement.
    if (dear == nullptr || !isWasteful(*dear) || costRatioOf(dear) < costRatioOf(cheap) * least_factor ||
        (!pair.worse && lostSightOfAccesses(change)))
      continue;
    pair.share = dear->share * (costRatioOf(dear) - costRatioOf(cheap)) / (costRatioOf(dear) - 1);
    pair.matters = isCostly(*dear) && pair.share >= least_share_that_matters;
    changes.push_back(pair);
  }
  std::ranges::stable_sort(changes, std::greater(),
                           [](const AccessChange& pair) { return std::pair(pair.worse, pair.share); });
  return changes;
}

bool lostSightOfAccesses(const KernelChange& change) {
  return bothPredicted(change) && accessesOfData(*change.head) > accessesOfData(*change.base);
}

Effect effectOfAccesses(const KernelChange& change) {
  const auto first = std::ranges::find_if(change.accesses, &AccessChange::matters);
  return first == change.accesses.end() ? Effect::neutral : first->worse ? Effect::worse : Effect::better;
}

bool hotLoopChanged(const KernelChange& change) {
  return bothPredicted(change) && mixOf(*change.base->prediction) != mixOf(*change.head->prediction);
}

} // namespace culens

#include "analyzer/compare/change_class.h"

#include "analyzer/compare/access_changes.h"
#include "analyzer/model/metrics.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace culens {
namespace {

/// Code is padded to 128 bytes, so a small kernel's size jumps by a large part for no reason.
constexpr std::int64_t least_resize_bytes = 512;
constexpr double least_resize_factor = 1.5;

bool spillsOrOccupancyMoved(const KernelResult& base, const KernelResult& head) {
  const Figure before = totalSpills(base);
  const Figure after = totalSpills(head);
  return (before && after && before != after) ||
         (base.occupancy && head.occupancy &&
          std::lround((base.occupancy->fraction - head.occupancy->fraction) * 1e4) != 0);
}

bool isResized(Figure before, Figure after) {
  if (!before || !after)
    return false;
  const auto [least, most] = std::minmax(*before, *after);
  return most - least >= least_resize_bytes &&
         static_cast<double>(most) >= static_cast<double>(least) * least_resize_factor;
}

} // namespace

ChangeClass classOf(const KernelChange& change) {
  if (change.kind == ChangeKind::unmeasured)
    return ChangeClass::unmeasured;
  if (change.base == nullptr || change.head == nullptr)
    return change.base == nullptr ? ChangeClass::added : ChangeClass::removed;
  // With a gap the base has no figures, and only spills in the head give the change an effect.
  if (change.effect != Effect::neutral && (change.gap || effectOfAccesses(change) != Effect::neutral ||
                                           spillsOrOccupancyMoved(*change.base, *change.head)))
    return change.effect == Effect::worse ? ChangeClass::worse : ChangeClass::better;
  return isResized(change.base->kernel->code_bytes, change.head->kernel->code_bytes) ? ChangeClass::resized
                                                                                     : ChangeClass::slight;
}

std::string_view labelOf(ChangeClass change_class) {
  constexpr std::array labels{
      "worse", "better", "not measured", "added", "removed", "much larger or smaller", "slightly changed"};
  return labels.at(static_cast<std::size_t>(change_class));
}

bool matters(const KernelChange& change) {
  const ChangeClass change_class = classOf(change);
  if (change_class == ChangeClass::added || change_class == ChangeClass::removed)
    return change.effect == Effect::worse;
  return change_class != ChangeClass::slight;
}

std::string ChangeCounts::text() const {
  std::string text;
  for (std::size_t index = 0; index < by_class.size(); ++index)
    if (by_class.at(index) > 0)
      text += fmt::format("{} {}, ", by_class.at(index), labelOf(static_cast<ChangeClass>(index)));
  return fmt::format("{}{} unchanged", text, unchanged);
}

ChangeCounts countChanges(const Comparison& comparison) {
  ChangeCounts counts{.unchanged = comparison.unchanged};
  for (const KernelChange& change : comparison.changes)
    ++counts.by_class.at(static_cast<std::size_t>(classOf(change)));
  return counts;
}

} // namespace culens

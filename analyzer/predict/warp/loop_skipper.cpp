#include "analyzer/predict/warp/loop_skipper.h"

#include <algorithm>

namespace culens::predict {
namespace {

/// A loop that takes fewer steps is quicker to run than to watch.
constexpr std::int64_t steps_before_watching = 200;

/// The short period fits double buffering. The long one fits 3, 4, 6 and 8 stages, and addresses that move by less
/// than a sector.
constexpr std::int64_t short_period = 2;
constexpr std::int64_t long_period = 24;

/// An average is trusted for this many times the iterations that have run, and is then taken again.
constexpr std::int64_t rough_reach = 8;

constexpr std::int64_t steps_of_a_dear_look = 10'000;

using Series = std::array<const Value*, 4>;

/// Whether each of the lanes changes by the same amount in every period.
bool isSteady(const Series& series, Mask lanes) {
  if (std::ranges::any_of(series,
                          [&](const Value* value) { return ((value->known ^ series[3]->known) & lanes) != 0; }))
    return false;
  return (lanes & series[3]->known & lanesWhere([&](int lane) {
            const auto change = [&](int period) {
              return series[period]->lanes[lane] - series[period - 1]->lanes[lane];
            };
            return change(1) != change(2) || change(2) != change(3);
          })) == 0;
}

void moveOn(Value& value, const Series& series, Mask lanes, std::int64_t periods) {
  if (isSteady(series, lanes))
    forEachLane(lanes, [&](int lane) {
      value.lanes[lane] += (series[3]->lanes[lane] - series[2]->lanes[lane]) * static_cast<std::uint32_t>(periods);
    });
}

template <class Snapshots, class Get>
Series seriesOf(const Snapshots& snapshots, Get get) {
  return {get(snapshots[0]), get(snapshots[1]), get(snapshots[2]), get(snapshots[3])};
}

/// Calls `visit(address, series)` for each word of local memory that all snapshots have.
template <class Snapshots, class Visit>
void forEachLocal(const Snapshots& snapshots, Visit visit) {
  for (const auto& word : snapshots[0].local)
    if (std::ranges::all_of(snapshots, [&](const auto& snapshot) { return snapshot.local.contains(word.first); }))
      visit(word.first, seriesOf(snapshots, [&](const auto& snapshot) { return &snapshot.local.at(word.first); }));
}

} // namespace

LoopSkipper::LoopSkipper(const Program& program, int loop) {
  std::vector<const Step*> steps;
  SlotSet written;
  SlotSet deciding; // The predicates on which it depends whether lanes leave the loop.
  for (const int block : program.code->loops[loop].blocks)
    for (int index = program.startOf(block);
         index < std::ssize(program.segments) && program.blockOf(index) == block; ++index) {
      const Segment& segment = program.segments[index];
      for (const Step& step : segment.steps) {
        steps.push_back(&step);
        step.forEachResult([&](Slot slot) { written.set(slot); });
        stores_locals_ |= step.action == Action::store_local;
      }
      if (segment.ending == Segment::Ending::call)
        written.set();
      const auto leaves = [&](int to) { return to == none || !program.isInLoop(to, loop); };
      if (segment.ending != Segment::Ending::call &&
          (segment.targets.empty() || leaves(segment.next) || std::ranges::any_of(segment.targets, leaves)))
        for (const Source& source : {segment.guard, segment.condition})
          if (isPredicate(source.slot) && source.slot != true_slot)
            deciding.set(source.slot);
    }
  const auto decides = [&](const Step& step) {
    return std::ranges::any_of(step.flags, [&](Slot flag) { return flag != no_slot && deciding[flag]; });
  };
  for (SlotSet before; before != deciding;) {
    before = deciding;
    for (const Step* step : steps)
      if (decides(*step))
        for (const Source& source : step->conditions)
          deciding.set(source.slot);
  }
  for (const Step* step : steps)
    if (step->isComparison())
      watched_.push_back({step->index, !step->has(mode::is_unsigned | mode::bits64), decides(*step)});
  written &= program.segments[program.startOf(program.code->loops[loop].header)].needed;
  for (Slot slot = 0; slot < written.size(); ++slot)
    if (written[slot])
      carried_.push_back(slot);
}

LoopSkipper::Snapshot LoopSkipper::snapshot(const WarpState& state) const {
  Snapshot taken{.counts = state.counts, .when = state.steps};
  for (const Slot slot : carried_)
    taken.carried.push_back(state.values[slot]);
  for (const Watched& watched : watched_)
    taken.compared.push_back(state.compared[watched.index]);
  if (stores_locals_)
    taken.local = state.local;
  return taken;
}

bool LoopSkipper::registersAreSteady() const {
  bool steady = true;
  for (std::size_t index = 0; index < carried_.size(); ++index) {
    const Series series = seriesOf(snapshots_, [&](const Snapshot& taken) { return &taken.carried[index]; });
    steady &= isPredicate(carried_[index])
                  ? ((series[2]->lanes[0] ^ series[3]->lanes[0]) & series[3]->known & lanes_) == 0
                  : isSteady(series, lanes_);
  }
  forEachLocal(snapshots_,
               [&](std::uint32_t /*address*/, const Series& series) { steady &= isSteady(series, lanes_); });
  return steady;
}

/// A count may also grow by the same amount in each period, as that of a triangular inner loop does.
bool LoopSkipper::countsAreSteady() const {
  for (std::size_t index = 0; index < snapshots_[0].counts.numbers().size(); ++index) {
    const auto at = [&](int period) { return snapshots_[period].counts.numbers()[index]; };
    const double growth = at(3) - 2 * at(2) + at(1);
    if (growth != at(2) - 2 * at(1) + at(0) || (growth != 0 && !needs_long_period_))
      return false;
  }
  return true;
}

/// For how many more periods no heeded comparison turns or overflows. Nothing if the loop's end is not in sight,
/// or if all are heeded and one is not steady.
std::optional<std::int64_t> LoopSkipper::periodsLeft(Heed heed) const {
  std::int64_t left = std::numeric_limits<std::int32_t>::max();
  bool ends = false;
  bool steady = true;
  for (std::size_t index = 0; index < watched_.size(); ++index) {
    const Watched& watched = watched_[index];
    const auto at = [&](int period) -> const Compared& { return snapshots_[period].compared[index]; };
    if ((heed == Heed::ending && !watched.ends_loop) || at(3).when <= snapshots_[0].when)
      continue;
    if (at(1).when <= snapshots_[0].when || at(1).when == at(2).when || at(2).when == at(3).when) {
      steady = false;
      continue;
    }
    forEachLane(at(1).lanes & at(2).lanes & at(3).lanes, [&](int lane) {
      std::array<std::int64_t, 2> now{};
      std::array<std::int64_t, 2> change{};
      for (int side = 0; side < 2; ++side) {
        // With this bias, signed numbers are in the order and the range of unsigned ones.
        const auto number = [&](int period) -> std::int64_t {
          return (side == 0 ? at(period).left : at(period).right)[lane] ^ (watched.is_signed ? 0x8000'0000U : 0);
        };
        now[side] = number(3);
        change[side] = number(3) - number(2);
        if (change[side] != number(2) - number(1)) {
          steady = false;
          return;
        }
      }
      for (int side = 0; side < 2; ++side)
        if (change[side] != 0)
          left = std::min(left, (change[side] > 0 ? 0xffff'ffff - now[side] : now[side]) / std::abs(change[side]));
      const std::int64_t gap = now[0] - now[1];
      const std::int64_t closing = change[0] - change[1];
      if (closing != 0 && (gap == 0 || (gap < 0) != (closing < 0))) {
        left = std::min(left, std::max<std::int64_t>(std::abs(gap) - 1, 0) / std::abs(closing));
        ends |= watched.ends_loop;
      }
    });
  }
  return ends && (steady || heed != Heed::all) ? std::optional(left) : std::nullopt;
}

void LoopSkipper::skip(std::int64_t periods, bool counts_are_steady, WarpState& state) const {
  for (std::size_t index = 0; index < carried_.size(); ++index)
    if (const Slot slot = carried_[index]; !isPredicate(slot))
      moveOn(state.values[slot],
             seriesOf(snapshots_, [&](const Snapshot& taken) { return &taken.carried[index]; }),
             isUniform(slot) ? all_lanes : lanes_, periods);
  forEachLocal(snapshots_, [&](std::uint32_t address, const Series& series) {
    moveOn(state.local.at(address), series, lanes_, periods);
  });
  const auto times = static_cast<double>(periods);
  for (std::size_t index = 0; index < state.counts.numbers().size(); ++index) {
    const auto at = [&](int period) { return snapshots_[period].counts.numbers()[index]; };
    const double more = counts_are_steady
                            ? (at(3) - at(2)) * times + (at(3) - 2 * at(2) + at(1)) * times * (times + 1) / 2
                            : (at(3) - at(0)) / 3 * times;
    state.counts.numbers()[index] += std::max(more, 0.0);
  }
}

bool LoopSkipper::arrive(Mask lanes, bool again, WarpState& state) {
  if (!again) {
    entered_at_ = state.steps;
    iterations_ = 0;
    needs_long_period_ = false;
    failed_looks_ = 0;
  }
  if (!again || lanes != lanes_) {
    lanes_ = lanes;
    next_look_ = iterations_ + 1;
    snapshots_.clear();
  }
  if (iterations_++ < next_look_ || state.steps - entered_at_ < steps_before_watching)
    return false;

  snapshots_.push_back(snapshot(state));
  const std::int64_t period = needs_long_period_ ? long_period : short_period;
  next_look_ = iterations_ + period - 1;
  if (snapshots_.size() < 4)
    return false;
  const bool steady_counts = countsAreSteady();
  const bool steady_registers = registersAreSteady();
  std::int64_t periods = steady_counts && steady_registers ? periodsLeft(Heed::all).value_or(0) : 0;
  // A change that happens once can spoil two looks, so an average waits for the third, unless looks are dear.
  failed_looks_ +=
      periods == 0 && needs_long_period_ ? 1 + (state.steps - snapshots_[0].when) / steps_of_a_dear_look : 0;
  const bool roughly = periods == 0 && failed_looks_ >= 3;
  if (roughly)
    periods = std::min(periodsLeft(failed_looks_ < 6 ? Heed::steady : Heed::ending).value_or(0),
                       rough_reach * iterations_ / period);
  if (periods >= 3)
    failed_looks_ = 0;
  skip(periods, steady_counts, state);
  iterations_ += periods * period;
  next_look_ = iterations_;
  needs_long_period_ |= periods < 3;
  snapshots_.clear();
  return roughly && periods > 0 && !(steady_counts && steady_registers);
}

} // namespace culens::predict

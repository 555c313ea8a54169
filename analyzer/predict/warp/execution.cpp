// The interpreter's steps: what each does to the registers and to local memory.

#include "analyzer/predict/warp/interpreter.h"

namespace culens::predict {

void Interpreter::write(Slot slot, const Value& value, Mask lanes) {
  Value& target = state_.values[slot];
  if (isUniform(slot))
    lanes = all_lanes;
  target.known = (target.known & ~lanes) | (value.known & lanes);
  if (value.known == 0)
    return;
  if (lanes == all_lanes) {
    target.lanes = value.lanes;
    return;
  }
  for (int lane = 0; lane < warp_size; ++lane)
    target.lanes[lane] = hasLane(lanes, lane) ? value.lanes[lane] : target.lanes[lane];
}

void Interpreter::loadConstant(const Step& step, Mask lanes) {
  const Constant& start = program_.constantAt(static_cast<Slot>(step.index));
  const Value address = addressesOf(step, state_.values.data()).low;
  for (Slot word = 0; word < step.out_words; ++word) {
    Value value;
    std::optional<std::uint32_t> read_at;
    std::optional<std::uint32_t> read;
    forEachLane(address.known & (isUniform(step.out) ? all_lanes : lanes), [&](int lane) {
      if (read_at != address.lanes[lane])
        read = launch_.read(start, static_cast<std::int32_t>(address.lanes[lane]) - start.value + 4 * word);
      read_at = address.lanes[lane];
      value.lanes[lane] = read.value_or(0);
      value.known |= read ? lane_bits[lane] : 0;
    });
    write(step.out + word, value, lanes);
  }
}

void Interpreter::accessLocal(const Step& step, Mask lanes, Mask unsure) {
  const Value address = addressesOf(step, state_.values.data()).low;
  const bool stores = step.action == Action::store_local;
  if (stores && ((lanes | unsure) & ~address.known) != 0)
    return state_.local.clear();
  for (Slot word = 0; word < step.out_words; ++word) {
    Value loaded;
    for (Mask left = (lanes | unsure) & address.known; left != 0;) {
      const std::uint32_t at = address.lanes[std::countr_zero(left)];
      const Mask here = left & lanesWhere([&](int lane) { return address.lanes[lane] == at; });
      left &= ~here;
      const std::uint32_t key = (at & ~3U) + 4 * word;
      const Value& data = state_.values[step.in[2].slot];
      if ((!stores || (data.known & here) == 0) && !state_.local.contains(key))
        continue;
      Value& to = stores ? state_.local[key] : loaded;
      const Value& from = stores ? data : state_.local[key];
      to.known = (to.known & ~here) | (from.known & here & ~unsure);
      for (int lane = 0; lane < warp_size; ++lane)
        to.lanes[lane] = hasLane(here, lane) ? from.lanes[lane] : to.lanes[lane];
    }
    if (!stores)
      write(step.out + word, loaded, lanes);
  }
}

/// A generic store can reach local memory.
void Interpreter::forgetLocalsAt(const Step& step, Mask lanes) {
  const Addresses addresses = addressesOf(step, state_.values.data());
  if ((lanes &
       (~addresses.low.known | lanesWhere([&](int lane) { return addresses.high[lane] == local_window; }))) != 0)
    state_.local.clear();
}

void Interpreter::execute(const Step& step, Path& path) {
  Value* values = state_.values.data();
  Truth guard = truthOf(values, step.guard);
  if (step.action == Action::request)
    guard = guard & truthOf(values, step.conditions[0]);
  const Mask lanes = path.lanes & guard.surely();
  const Mask unsure = path.lanes & ~guard.known;
  if ((lanes | unsure) == 0)
    return;

  switch (step.action) {
  case Action::forget: break;
  case Action::mark_barrier: path.barriers[step.number] = lanes; break;
  case Action::load_constant: loadConstant(step, lanes); break;
  case Action::load_local:
  case Action::store_local: accessLocal(step, lanes, unsure); break;
  case Action::request:
    if (const Site& site = program_.sites[step.index];
        site.generic && site.kind != AccessKind::load && !state_.local.empty())
      forgetLocalsAt(step, lanes | unsure);
    memory.request(step, lanes, unsure, place_, state_);
    break;
  default:
    if (lanes == 0)
      break;
    if (step.isComparison()) {
      Compared& compared = state_.compared[step.index];
      compared.left = values[step.in[0].slot].lanes;
      compared.right = values[step.in[1].slot].lanes;
      compared.lanes = lanes & values[step.in[0].slot].known & values[step.in[1].slot].known;
      compared.when = state_.steps;
    }
    compute(step, values, lanes, results_);
    if (step.out != no_slot)
      write(step.out, results_.low, lanes);
    if (step.out != no_slot && step.out_words == 2)
      write(step.out + 1, results_.high, lanes);
    for (std::size_t index = 0; index < step.flags.size(); ++index)
      if (const Slot slot = step.flags[index]; slot != no_slot) {
        const Mask set = isUniform(slot) ? all_lanes : lanes;
        values[slot].lanes[0] = (values[slot].lanes[0] & ~set) | (results_.flags[index].bits & set);
        values[slot].known = (values[slot].known & ~set) | (results_.flags[index].known & set);
      }
  }
  // A lane that may or may not vote or shuffle puts every lane's result in doubt.
  const bool across_lanes = step.action >= Action::first_lane && step.action <= Action::elect;
  if (const Mask lost = step.action == Action::forget || (across_lanes && unsure != 0) ? lanes | unsure : unsure)
    step.forEachResult([&](Slot slot) { values[slot].known &= isUniform(slot) ? 0 : ~lost; });
}

} // namespace culens::predict

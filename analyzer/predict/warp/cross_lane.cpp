// Shuffles, votes and the other steps in which a lane's result comes from other lanes.

#include "analyzer/predict/warp/arithmetic.h"

#include <algorithm>

namespace culens::predict {
namespace {

void shuffle(const Step& step, const Value* values, Mask active, Results& results) {
  const Value& data = values[step.in[0].slot];
  const Value& distance = values[step.in[1].slot];
  const Value& limits = values[step.in[2].slot];
  Truth& in_range = results.flags[0];
  in_range.known = distance.known & limits.known;
  forEachLane(active & in_range.known, [&](int lane) {
    const auto by = static_cast<int>(distance.lanes[lane] & 31);
    const auto segment = static_cast<int>((limits.lanes[lane] >> 8) & 31);
    const int limit = (lane & segment) | (static_cast<int>(limits.lanes[lane] & 31) & ~segment);
    int from = step.has(mode::up)          ? lane - by
               : step.has(mode::down)      ? lane + by
               : step.has(mode::butterfly) ? lane ^ by
                                           : (lane & segment) | (by & ~segment);
    if (step.has(mode::up) ? from >= limit : from <= limit)
      in_range.bits |= lane_bits[lane];
    else
      from = lane;
    results.low.lanes[lane] = data.lanes[from];
    results.low.known |= hasLane(data.known & active, from) ? lane_bits[lane] : 0;
  });
}

void vote(const Step& step, const Value* values, Mask active, Results& results) {
  const Truth votes = truthOf(values, step.conditions[0]);
  const Mask complete = (active & ~votes.known) == 0 ? all_lanes : 0;
  const auto someone = [&](Mask lanes) {
    return (lanes & active) != 0 ? Truth{all_lanes, all_lanes} : Truth{0, complete};
  };
  const Truth some_for = someone(votes.surely());
  const Truth some_against = someone(votes.surelyNot());
  results.flags[0] = step.has(mode::any)   ? some_for
                     : step.has(mode::all) ? !some_against
                                           : !(some_for & some_against);
  fillLanes(results.low, complete, [&](int /*lane*/) { return votes.bits & active; });
}

std::uint32_t reduced(const Step& step, const Lanes& lanes, Mask active) {
  const std::uint32_t bias = step.has(mode::is_signed) ? 0x8000'0000 : 0;
  std::uint32_t total = lanes[std::countr_zero(active)];
  forEachLane(active & (active - 1), [&](int lane) {
    const std::uint32_t next = lanes[lane];
    total = step.has(mode::sum)        ? total + next
            : step.has(mode::minimum)  ? std::min(total ^ bias, next ^ bias) ^ bias
            : step.has(mode::maximum)  ? std::max(total ^ bias, next ^ bias) ^ bias
            : step.has(mode::with_or)  ? total | next
            : step.has(mode::with_xor) ? total ^ next
                                       : total & next;
  });
  return total;
}

} // namespace

void computeAcrossLanes(const Step& step, const Value* values, Mask active, Results& results) {
  const Value& input = values[step.in[0].slot];
  const Mask complete = (active & ~input.known) == 0 ? all_lanes : 0;
  const int first = std::countr_zero(active);
  switch (step.action) {
  case Action::first_lane:
    return fillLanes(results.low, complete, [&](int /*lane*/) { return input.lanes[first]; });
  case Action::shuffle: return shuffle(step, values, active, results);
  case Action::vote: return vote(step, values, active, results);
  case Action::match:
    return fillLanes(results.low, complete, [&](int lane) {
      return active & lanesWhere([&](int other) { return input.lanes[other] == input.lanes[lane]; });
    });
  case Action::reduce:
    results.low = Value::of(reduced(step, input.lanes, active));
    results.low.known = complete;
    return;
  case Action::elect:
    results.low = Value::of(static_cast<std::uint32_t>(first));
    results.flags[0] = {lane_bits[first], all_lanes};
    return;
  case Action::query_space: {
    const Value& window = values[step.in[0].high];
    results.flags[0] = {lanesWhere([&](int lane) {
                          return step.has(window.lanes[lane] == shared_window  ? mode::shared
                                          : window.lanes[lane] == local_window ? mode::local
                                                                               : mode::global);
                        }),
                        window.known};
    return;
  }
  default: return;
  }
}

} // namespace culens::predict

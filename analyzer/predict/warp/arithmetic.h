#pragma once

#include "analyzer/predict/program/step.h"

namespace culens::predict {

/// What a step gives in every lane, before it is written to the lanes that run it.
struct Results {
  Value low;
  Value high;
  std::array<Truth, 2> flags;
};

/// For the actions from `move` to `query_space`. What it cannot compute, it leaves unknown in `results`.
void compute(const Step& step, const Value* values, Mask active, Results& results);

// The parts of `compute`.
void computeFloat(const Step& step, const Value* values, Results& results);
void computeAcrossLanes(const Step& step, const Value* values, Mask active, Results& results);

/// Sets a comparison's two predicates: its outcome and the opposite, each combined with the first condition.
void combineComparison(const Step& step, const Value* values, Truth outcome, Results& results);

template <class Function>
void fillLanes(Value& value, Mask known, Function function) {
  value.known = known;
  if (known == 0)
    return;
  Lanes lanes; // A copy, so that the compiler need not fear that it overlaps an input.
  for (int lane = 0; lane < warp_size; ++lane)
    lanes[lane] = static_cast<std::uint32_t>(function(lane));
  value.lanes = lanes;
}

} // namespace culens::predict

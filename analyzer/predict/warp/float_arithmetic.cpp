// Single precision only. Addresses meet it in integer division, and where an index is scaled by a factor.

#include "analyzer/predict/warp/arithmetic.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace culens::predict {
namespace {

/// It holds every 64-bit integer, and every product of two floats, exactly.
using Exact = long double;

std::uint32_t roundedToFloat(const Step& step, Exact exact) {
  auto nearest = static_cast<float>(exact);
  const bool toward_zero = step.has(mode::to_zero);
  if (nearest > exact && (step.has(mode::down) || (toward_zero && exact > 0)))
    nearest = std::nextafter(nearest, -std::numeric_limits<float>::infinity());
  else if (nearest < exact && (step.has(mode::up) || (toward_zero && exact < 0)))
    nearest = std::nextafter(nearest, std::numeric_limits<float>::infinity());
  if (step.has(mode::saturate))
    nearest = std::isnan(nearest) ? 0 : std::clamp(nearest, 0.0F, 1.0F);
  return std::bit_cast<std::uint32_t>(nearest);
}

float roundedToWhole(const Step& step, float number) {
  return step.has(mode::to_zero) ? std::trunc(number)
         : step.has(mode::down)  ? std::floor(number)
         : step.has(mode::up)    ? std::ceil(number)
                                 : std::nearbyint(number);
}

int integerBits(const Step& step) {
  return step.has(mode::bits64) ? 64 : step.has(mode::bits16) ? 16 : step.has(mode::bits8) ? 8 : 32;
}

std::uint64_t toInteger(const Step& step, float number) {
  const int bits = integerBits(step) - (step.has(mode::is_unsigned) ? 0 : 1);
  const std::uint64_t most = ~std::uint64_t{0} >> (64 - bits);
  const float whole = roundedToWhole(step, number);
  if (std::isnan(whole) || (whole < 0 && step.has(mode::is_unsigned)))
    return 0;
  if (std::abs(whole) >= static_cast<float>(most) + 1)
    return whole < 0 ? ~most : most;
  return whole < 0 ? 0 - static_cast<std::uint64_t>(-whole) : static_cast<std::uint64_t>(whole);
}

Exact fromInteger(const Step& step, std::uint64_t number) {
  const int unused = 64 - integerBits(step);
  return step.has(mode::is_unsigned) ? static_cast<Exact>(number << unused >> unused)
                                     : static_cast<Exact>(static_cast<std::int64_t>(number << unused) >> unused);
}

float specialFunction(const Step& step, float number) {
  if (step.has(mode::power | mode::logarithm))
    return step.has(mode::power) ? std::exp2(number) : std::log2(number);
  const float root = step.has(mode::root) ? std::sqrt(number) : number;
  return step.has(mode::reciprocal) ? 1 / root : root;
}

} // namespace

void computeFloat(const Step& step, const Value* values, Results& results) {
  const auto input = [&](int index, int lane) {
    const Source& source = step.in[index];
    auto number = std::bit_cast<float>(values[source.slot].lanes[lane]);
    number = source.absolute ? std::abs(number) : number;
    return source.negated ? -number : number;
  };
  Mask known = all_lanes;
  for (const Source& source : step.in)
    known &= values[source.slot].known & values[source.high].known;
  const auto give = [&](auto exact) {
    fillLanes(results.low, known, [&](int lane) { return roundedToFloat(step, exact(lane)); });
  };
  switch (step.action) {
  case Action::float_add: return give([&](int lane) { return Exact{input(0, lane)} + input(1, lane); });
  case Action::float_multiply: return give([&](int lane) { return Exact{input(0, lane)} * input(1, lane); });
  case Action::float_fma:
    return give([&](int lane) { return Exact{input(0, lane)} * input(1, lane) + input(2, lane); });
  case Action::float_round: return give([&](int lane) { return roundedToWhole(step, input(0, lane)); });
  case Action::float_function: return give([&](int lane) { return specialFunction(step, input(0, lane)); });
  case Action::float_extreme: {
    const Truth least = truthOf(values, step.conditions[0]);
    known &= least.known;
    return give([&](int lane) {
      return hasLane(least.bits, lane) ? std::fmin(input(0, lane), input(1, lane))
                                       : std::fmax(input(0, lane), input(1, lane));
    });
  }
  case Action::float_compare: {
    const Mask holds = lanesWhere([&](int lane) {
      const auto order = input(0, lane) <=> input(1, lane);
      return step.has(order < 0    ? mode::less
                      : order > 0  ? mode::greater
                      : order == 0 ? mode::equal
                                   : mode::unordered);
    });
    return combineComparison(step, values, {holds, known}, results);
  }
  case Action::to_float:
    return give([&](int lane) {
      return fromInteger(step, std::uint64_t{values[step.in[0].high].lanes[lane]} << 32 |
                                   values[step.in[0].slot].lanes[lane]);
    });
  case Action::to_integer:
    if (step.out_words == 2)
      fillLanes(results.high, known, [&](int lane) { return toInteger(step, input(0, lane)) >> 32; });
    return fillLanes(results.low, known, [&](int lane) { return toInteger(step, input(0, lane)); });
  default: return;
  }
}

} // namespace culens::predict

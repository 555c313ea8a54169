#pragma once

// The values of one warp. Every operation is a loop over 32 lanes, which the compiler turns into vector
// instructions.

#include <array>
#include <bit>
#include <cstdint>

namespace culens::predict {

inline constexpr int warp_size = 32;

using Mask = std::uint32_t; ///< One bit for each lane.
inline constexpr Mask all_lanes = ~Mask{0};

using Lanes = std::array<std::uint32_t, warp_size>;

inline constexpr Lanes lane_bits = [] {
  Lanes bits{};
  for (int lane = 0; lane < warp_size; ++lane)
    bits[lane] = 1U << lane;
  return bits;
}();

[[nodiscard]] constexpr bool hasLane(Mask mask, int lane) { return (mask & lane_bits[lane]) != 0; }

template <class Test>
[[nodiscard]] Mask lanesWhere(Test test) {
  Mask mask = 0;
  for (int lane = 0; lane < warp_size; ++lane)
    mask |= test(lane) ? lane_bits[lane] : 0;
  return mask;
}

template <class Visit>
void forEachLane(Mask mask, Visit visit) {
  for (; mask != 0; mask &= mask - 1)
    visit(std::countr_zero(mask));
}

/// A register. A predicate keeps all its lanes' bits in `lanes[0]`.
struct Value {
  Lanes lanes{};
  Mask known = 0;

  [[nodiscard]] static Value of(std::uint32_t number) {
    Value value{.known = all_lanes};
    value.lanes.fill(number);
    return value;
  }
};

/// A predicate in logic with three values: in each lane it is true, false or unknown.
struct Truth {
  Mask bits = 0;
  Mask known = 0;

  [[nodiscard]] Mask surely() const { return bits & known; }
  [[nodiscard]] Mask surelyNot() const { return ~bits & known; }
  Truth operator!() const { return {~bits, known}; }
  Truth operator&(Truth other) const {
    return {surely() & other.surely(), (known & other.known) | surelyNot() | other.surelyNot()};
  }
  Truth operator|(Truth other) const { return !(!*this & !other); }
  Truth operator^(Truth other) const { return {bits ^ other.bits, known & other.known}; }
};

} // namespace culens::predict

#pragma once

// An instruction in the form that is quick to run. One instruction can become several steps.

#include "analyzer/predict/program/lanes.h"

namespace culens::predict {

/// An index into a warp's values: registers, uniform registers, predicates, and then the program's constants.
using Slot = std::uint32_t;
inline constexpr Slot zero_slot = 255;
inline constexpr Slot first_uniform = 256;
inline constexpr Slot first_predicate = 512;
inline constexpr Slot first_uniform_predicate = 520;
inline constexpr Slot true_slot = first_predicate + 7;
inline constexpr Slot unknown_slot = 528;
inline constexpr Slot no_slot = 529; ///< For a result that nothing keeps.
inline constexpr Slot first_constant = 530;

[[nodiscard]] constexpr bool isPredicate(Slot slot) { return slot >= first_predicate && slot < unknown_slot; }
[[nodiscard]] constexpr bool isUniform(Slot slot) {
  return (slot >= first_uniform && slot < first_predicate) || slot >= first_uniform_predicate;
}

struct Source {
  Slot slot = zero_slot;
  Slot high = zero_slot; ///< The upper half, if the operand has 64 bits.
  bool negated = false;
  bool inverted = false;
  bool absolute = false;
};

inline constexpr Source always{.slot = true_slot};
inline constexpr Source never{.slot = true_slot, .inverted = true};

enum class Action : std::uint8_t {
  forget, ///< Its results become unknown.
  // clang-format off
  move, select, add, multiply_add, shift_add, shift, logic, compare, extreme, add_extreme, absolute, count_bits,
  reverse_bits, find_bit, bit_mask, extend, permute, predicate_logic, insert_predicate, extract_predicate,
  float_add, float_multiply, float_fma, float_extreme, float_compare, float_round, float_function, to_float, to_integer,
  first_lane, shuffle, vote, match, reduce, elect, query_space,
  request, load_constant, load_local, store_local, mark_barrier,
  // clang-format on
};

/// The modifiers of an opcode that change its result.
namespace mode {
using Set = std::uint64_t;
// clang-format off
inline constexpr Set extended = 1ULL << 0, high = 1ULL << 1, wide = 1ULL << 2, is_unsigned = 1ULL << 3,
    is_signed = 1ULL << 4, bits64 = 1ULL << 5, bits16 = 1ULL << 6, bits8 = 1ULL << 7, sign_extend = 1ULL << 8,
    left = 1ULL << 9, wrap = 1ULL << 10, less = 1ULL << 11, equal = 1ULL << 12, greater = 1ULL << 13,
    unordered = 1ULL << 14, with_or = 1ULL << 15, with_xor = 1ULL << 16, to_zero = 1ULL << 17, down = 1ULL << 18,
    up = 1ULL << 19, saturate = 1ULL << 20, from_top = 1ULL << 21, any = 1ULL << 22, all = 1ULL << 23,
    butterfly = 1ULL << 24, sum = 1ULL << 25, minimum = 1ULL << 26, maximum = 1ULL << 27, reciprocal = 1ULL << 28,
    root = 1ULL << 29, power = 1ULL << 30, logarithm = 1ULL << 31, shared = 1ULL << 32, local = 1ULL << 33,
    global = 1ULL << 34;
// clang-format on
} // namespace mode

struct Step {
  Action action = Action::forget;
  mode::Set modes = 0;
  Source guard = always;
  std::array<Source, 4> in{};
  std::array<Source, 3> conditions{always, always, always}; ///< The predicates among its operands.
  Slot out = no_slot;
  Slot out_words = 1;
  std::array<Slot, 2> flags{no_slot, no_slot}; ///< The predicates that it sets.
  std::int64_t number = 0;                     ///< An address's offset, a truth table, a bit or a barrier.
  std::uint32_t scale = 1;                     ///< Of the register in an address.
  int index = 0; ///< Of its site in memory, its bank of constants, or its place among the comparisons.

  [[nodiscard]] bool has(mode::Set wanted) const { return (modes & wanted) != 0; }
  [[nodiscard]] bool isGuarded() const { return guard.slot != true_slot || guard.inverted; }
  /// Whether a loop behaves otherwise from the moment at which its first two inputs cross.
  [[nodiscard]] bool isComparison() const { return action == Action::compare || action == Action::extreme; }

  template <class Visit>
  void forEachResult(Visit visit) const {
    for (Slot word = 0; out != no_slot && word < out_words; ++word)
      visit(out + word);
    for (const Slot flag : flags)
      if (flag != no_slot)
        visit(flag);
  }
};

[[nodiscard]] inline Truth truthOf(const Value* values, const Source& source) {
  const Value& value = values[source.slot];
  return {source.inverted ? ~value.lanes[0] : value.lanes[0], value.known};
}

/// The upper halves of generic addresses in shared and in local memory.
inline constexpr std::uint32_t shared_window = 0x7f00'0000;
inline constexpr std::uint32_t local_window = 0x7e00'0000;

} // namespace culens::predict

#include "analyzer/predict/warp/arithmetic.h"

#include <algorithm>

namespace culens::predict {
namespace {

using Word = std::uint32_t;
using Long = std::uint64_t;

/// An integer operand, with its `-` or `~`.
struct Input {
  Input(const Value* values, const Source& source)
      : low(values[source.slot].lanes), high(values[source.high].lanes),
        known(values[source.slot].known & values[source.high].known),
        flip(source.negated || source.inverted ? ~Word{0} : 0), one(source.negated ? 1 : 0) {}

  Word operator[](int lane) const { return (low[lane] ^ flip) + one; }
  /// As an adder sees it: `-0` is 2 to the 32, since subtracting nothing borrows nothing.
  [[nodiscard]] Long summand(int lane) const { return Long{low[lane] ^ flip} + one; }
  [[nodiscard]] Long whole(int lane) const { return (Long{high[lane] ^ flip} << 32 | (low[lane] ^ flip)) + one; }

  const Lanes& low;
  const Lanes& high;
  Mask known;
  Word flip;
  Word one;
};

constexpr Long signExtended(Word word) { return static_cast<Long>(std::int64_t{static_cast<std::int32_t>(word)}); }
constexpr Word lowBits(Word count) { return count >= 32 ? ~Word{0} : (Word{1} << count) - 1; }

constexpr Word lookUp(Word table, Word a, Word b, Word c) {
  const auto row = [table](int number) { return 0 - ((table >> number) & 1); };
  const auto pick = [](Word by, Word set, Word clear) { return clear ^ (by & (set ^ clear)); };
  return pick(a, pick(b, pick(c, row(7), row(6)), pick(c, row(5), row(4))),
              pick(b, pick(c, row(3), row(2)), pick(c, row(1), row(0))));
}

/// A truth table's result is known where it is the same for every value of the unknown inputs.
Truth lookUp(Word table, Truth a, Truth b, Truth c) {
  Mask may_be_true = 0;
  Mask may_be_false = 0;
  const auto may = [](Truth truth, bool be) { return ~(be ? truth.surelyNot() : truth.surely()); };
  for (Word row = 0; row < 8; ++row)
    (((table >> row) & 1) != 0 ? may_be_true : may_be_false) |=
        may(a, (row & 4) != 0) & may(b, (row & 2) != 0) & may(c, (row & 1) != 0);
  return {may_be_true, ~(may_be_true & may_be_false)};
}

class Integers {
public:
  Integers(const Step& step, const Value* values, Results& results)
      : step_(step), values_(values), results_(results), a_(values, step.in[0]), b_(values, step.in[1]),
        c_(values, step.in[2]), known_(a_.known & b_.known & c_.known), is_signed_(!step.has(mode::is_unsigned)) {}

  void compute() {
    switch (step_.action) {
    case Action::move: return giveEither(a_.known, a_, a_, all_lanes);
    case Action::select: return select();
    case Action::add: return add();
    case Action::multiply_add: return multiplyAdd();
    case Action::shift_add: return shiftAdd();
    case Action::shift: return shift();
    case Action::logic: return logic();
    case Action::compare: return compare();
    case Action::extreme:
    case Action::add_extreme: return extreme();
    default: return manipulateBits();
    }
  }

private:
  [[nodiscard]] Truth condition(int index) const { return truthOf(values_, step_.conditions[index]); }
  [[nodiscard]] Word immediate(int index) const { return values_[step_.in[index].slot].lanes[0]; }
  [[nodiscard]] bool setsFlag() const { return step_.flags[0] != no_slot || step_.flags[1] != no_slot; }

  template <class Function>
  void give(Function function) {
    fillLanes(results_.low, known_, function);
  }
  template <class Function>
  void giveLong(Function function) {
    if (known_ == 0)
      return;
    results_.low.known = results_.high.known = known_;
    std::array<Long, warp_size> numbers;
    for (int lane = 0; lane < warp_size; ++lane)
      numbers[lane] = function(lane);
    for (int lane = 0; lane < warp_size; ++lane) {
      results_.low.lanes[lane] = static_cast<Word>(numbers[lane]);
      results_.high.lanes[lane] = static_cast<Word>(numbers[lane] >> 32);
    }
  }
  void giveEither(Mask known, const Input& first, const Input& second, Mask firsts) {
    fillLanes(results_.low, known,
              [&](int lane) { return hasLane(firsts, lane) ? first.low[lane] : second.low[lane]; });
    if (step_.out_words == 2)
      fillLanes(results_.high, known,
                [&](int lane) { return hasLane(firsts, lane) ? first.high[lane] : second.high[lane]; });
  }
  /// Gives the low 32 bits of a sum, and what is carried out of them.
  template <class Function>
  void giveSum(Function sum) {
    if (!setsFlag())
      return give(sum);
    giveLong(sum);
    const Lanes& carried = results_.high.lanes;
    results_.flags = {Truth{lanesWhere([&](int lane) { return carried[lane] >= 1; }), known_},
                      Truth{lanesWhere([&](int lane) { return carried[lane] >= 2; }), known_}};
  }
  Mask carry(int index) {
    known_ &= condition(index).known;
    return condition(index).bits;
  }

  void select() {
    // FSEL can change a float's sign.
    if (a_.flip != 0 || b_.flip != 0 || step_.in[0].absolute || step_.in[1].absolute)
      return;
    const Truth by = condition(0);
    giveEither((by.surely() & a_.known) | (by.surelyNot() & b_.known), a_, b_, by.bits);
  }

  void add() {
    const Mask first = carry(0);
    const Mask second = carry(1);
    if (step_.has(mode::bits64))
      return giveLong(
          [&](int lane) { return a_.whole(lane) + b_.whole(lane) + c_.whole(lane) + hasLane(first, lane); });
    giveSum([&](int lane) {
      return a_.summand(lane) + b_.summand(lane) + c_.summand(lane) + hasLane(first, lane) + hasLane(second, lane);
    });
  }

  void multiplyAdd() {
    const Mask carried = carry(0);
    if (!step_.has(mode::wide | mode::high)) {
      if (step_.in[0].slot == zero_slot && carried == 0)
        return give([&](int lane) { return c_[lane]; });
      return give([&](int lane) { return a_[lane] * b_[lane] + c_[lane] + hasLane(carried, lane); });
    }
    const auto product = [&](int lane) {
      return is_signed_ ? signExtended(a_[lane]) * signExtended(b_[lane]) : Long{a_[lane]} * b_[lane];
    };
    const auto sum = [&](int lane) { return product(lane) + c_.whole(lane) + hasLane(carried, lane); };
    giveLong(sum);
    if (step_.has(mode::high))
      results_.low = results_.high;
    if (setsFlag())
      results_.flags[0] = {lanesWhere([&](int lane) {
                             const bool adds = c_.whole(lane) != 0 || c_.one != 0 || hasLane(carried, lane);
                             return adds && sum(lane) <= product(lane);
                           }),
                           known_};
  }

  void shiftAdd() {
    const Mask carried = carry(0);
    const Word by = immediate(3) & 31;
    const Word kept = step_.has(mode::high) ? 32 - by : 0;
    const bool extends = step_.has(mode::sign_extend);
    giveSum([&](int lane) {
      const Word upper = extends ? 0 - (a_.low[lane] >> 31) : c_.low[lane];
      const auto shifted =
          kept == 0 ? a_.low[lane] << by : static_cast<Word>((Long{upper} << 32 | a_.low[lane]) >> kept);
      return Long{shifted ^ a_.flip} + a_.one + b_.summand(lane) + hasLane(carried, lane);
    });
  }

  void shift() {
    const Word width = step_.has(mode::bits64) ? 64 : 32;
    const bool wraps = step_.has(mode::wrap);
    const bool left = step_.has(mode::left);
    const bool extends = step_.has(mode::is_signed);
    const int half = step_.has(mode::high) ? 32 : 0;
    give([&](int lane) {
      const Word by = wraps ? b_[lane] & (width - 1) : std::min(b_[lane], width);
      const Long both = Long{c_[lane]} << 32 | a_[lane];
      const Long sign = extends ? 0 - (both >> 63) : 0;
      const Long shifted = by == 64 ? (left ? 0 : sign) : left ? both << by : ((both ^ sign) >> by) ^ sign;
      return shifted >> half;
    });
  }

  void logic() {
    const Word table = immediate(3);
    const auto matters = [table](Word rows, int apart) { return ((table ^ (table >> apart)) & rows) != 0; };
    known_ = (matters(0x0f, 4) ? a_.known : all_lanes) & (matters(0x33, 2) ? b_.known : all_lanes) &
             (matters(0x55, 1) ? c_.known : all_lanes);
    give([&](int lane) { return lookUp(table, a_[lane], b_[lane], c_[lane]); });
    if (setsFlag())
      results_.flags[0] =
          Truth{lanesWhere([&](int lane) { return results_.low.lanes[lane] != 0; }), known_} | condition(0);
  }

  [[nodiscard]] Mask less(const Input& left, const Input& right) const {
    const Word bias = is_signed_ ? 0x8000'0000 : 0;
    if (step_.has(mode::bits64))
      return lanesWhere([&](int lane) {
        return (left.whole(lane) ^ Long{bias} << 32) < (right.whole(lane) ^ Long{bias} << 32);
      });
    return lanesWhere([&](int lane) { return (left[lane] ^ bias) < (right[lane] ^ bias); });
  }

  void compare() {
    const Mask below = known_ == 0 ? 0 : less(a_, b_);
    const Mask above = known_ == 0 ? 0 : less(b_, a_);
    Truth outcome{(step_.has(mode::less) ? below : 0) | (step_.has(mode::greater) ? above : 0), known_};
    // Between equal upper halves, the comparison of the lower ones decides.
    const Truth if_equal =
        step_.has(mode::extended) ? condition(1) : Truth{step_.has(mode::equal) ? all_lanes : 0, all_lanes};
    outcome = outcome | (Truth{~(below | above), known_} & if_equal);
    combineComparison(step_, values_, outcome, results_);
  }

  void extreme() {
    const Truth least = condition(0);
    known_ &= least.known;
    if (step_.has(mode::bits64))
      return giveEither(known_, a_, b_, ~(less(a_, b_) ^ least.bits));
    const Word bias = is_signed_ ? 0x8000'0000 : 0;
    give([&](int lane) {
      const auto pick = [&](Word x, Word y) {
        return ((x ^ bias) < (y ^ bias)) == hasLane(least.bits, lane) ? x : y;
      };
      Word result = step_.has(mode::sum) ? a_[lane] + b_[lane] : pick(a_[lane], b_[lane]);
      if (step_.action == Action::add_extreme)
        result = pick(result, c_[lane]);
      return step_.has(mode::saturate) && (result & bias) != 0 ? 0 : result;
    });
  }

  [[nodiscard]] Word permuted(int lane) const {
    const Long bytes = Long{c_[lane]} << 32 | a_[lane];
    Word result = 0;
    for (int place = 0; place < 4; ++place) {
      const Word selector = b_[lane] >> (4 * place);
      const auto byte = static_cast<Word>(bytes >> (8 * (selector & 7))) & 0xff;
      result |= ((selector & 8) != 0 ? (byte >> 7) * 0xff : byte) << (8 * place);
    }
    return result;
  }

  void manipulateBits() {
    const auto count = [&](Word number) { return step_.has(mode::wrap) ? number & 31 : number; };
    switch (step_.action) {
    case Action::absolute: return give([&](int lane) { return a_[lane] >> 31 != 0 ? 0 - a_[lane] : a_[lane]; });
    case Action::count_bits: return give([&](int lane) { return std::popcount(a_[lane]); });
    case Action::reverse_bits:
      return give([&](int lane) { return lanesWhere([&](int bit) { return hasLane(a_[lane], 31 - bit); }); });
    case Action::find_bit:
      return give([&](int lane) {
        const int zeros = std::countl_zero(is_signed_ && a_[lane] >> 31 != 0 ? ~a_[lane] : a_[lane]);
        return zeros == 32 ? -1 : step_.has(mode::from_top) ? zeros : 31 - zeros;
      });
    case Action::bit_mask:
      return give(
          [&](int lane) { return count(a_[lane]) >= 32 ? 0 : lowBits(count(b_[lane])) << count(a_[lane]); });
    case Action::extend:
      return give([&](int lane) {
        const Word kept = lowBits(count(b_[lane]));
        return is_signed_ && (a_[lane] & (kept ^ (kept >> 1))) != 0 ? a_[lane] | ~kept : a_[lane] & kept;
      });
    case Action::permute: return give([&](int lane) { return permuted(lane); });
    case Action::predicate_logic:
      results_.flags = {lookUp(immediate(0), condition(0), condition(1), condition(2)),
                        lookUp(immediate(1), condition(0), condition(1), condition(2))};
      return;
    case Action::insert_predicate: {
      const Mask set = carry(0);
      const Word bit = Word{1} << step_.number;
      return give([&](int lane) { return hasLane(set, lane) ? a_[lane] | bit : a_[lane] & ~bit; });
    }
    case Action::extract_predicate:
      results_.flags[0] = {lanesWhere([&](int lane) { return ((a_[lane] >> step_.number) & 1) != 0; }), known_};
      return;
    default: return;
    }
  }

  const Step& step_;
  const Value* values_;
  Results& results_;
  const Input a_;
  const Input b_;
  const Input c_;
  Mask known_;
  const bool is_signed_;
};

} // namespace

void combineComparison(const Step& step, const Value* values, Truth outcome, Results& results) {
  const Truth other = truthOf(values, step.conditions[0]);
  const auto combined = [&](Truth truth) {
    return step.has(mode::with_or) ? truth | other : step.has(mode::with_xor) ? truth ^ other : truth & other;
  };
  results.flags = {combined(outcome), combined(!outcome)};
}

void compute(const Step& step, const Value* values, Mask active, Results& results) {
  results.low.known = results.high.known = 0;
  results.flags = {};
  if (step.action >= Action::first_lane)
    computeAcrossLanes(step, values, active, results);
  else if (step.action >= Action::float_add)
    computeFloat(step, values, results);
  else
    Integers(step, values, results).compute();
}

} // namespace culens::predict

#include "analyzer/launches/flow/solver.h"

#include <gtest/gtest.h>

#include <random>

namespace culens {
namespace {

constexpr IntegerType int_type{32, true};
constexpr IntegerType unsigned_type{32, false};

/// A formula, and what C++ gives for it with one choice of the unknowns.
struct Sample {
  const Term* term = nullptr;
  std::int32_t value = 0;
};

class RandomFormulas {
public:
  explicit RandomFormulas(unsigned seed) : random_(seed) {
    for (int count = 0; count < 3; ++count) {
      samples.push_back({terms_.unknown(int_type), number()});
      const std::int32_t constant = number();
      samples.push_back({terms_.constant(constant), constant});
    }
  }

  /// As a truth value.
  Sample comparison() {
    const Sample a = any();
    const Sample b = any();
    switch (random_() % 3) {
    case 0: return {terms_.apply(Operation::equal, bool_type, a.term, b.term), a.value == b.value ? 1 : 0};
    case 1: return {terms_.apply(Operation::less, bool_type, a.term, b.term), a.value < b.value ? 1 : 0};
    default:
      return {terms_.apply(Operation::less, bool_type, terms_.convert(a.term, unsigned_type),
                           terms_.convert(b.term, unsigned_type)),
              static_cast<std::uint32_t>(a.value) < static_cast<std::uint32_t>(b.value) ? 1 : 0};
    }
  }

  void grow() {
    const Sample a = any();
    const Sample b = any();
    const auto add = [&](Operation operation, std::int64_t value) {
      samples.push_back({terms_.apply(operation, int_type, a.term, b.term), static_cast<std::int32_t>(value)});
    };
    const std::int64_t wide = a.value;
    add(Operation::add, wide + b.value);
    add(Operation::subtract, wide - b.value);
    add(Operation::multiply, wide * b.value);
    add(Operation::bit_and, wide & b.value);
    if (b.value != 0) {
      add(Operation::divide, wide / b.value);
      add(Operation::remainder, wide % b.value);
    }
    const Sample test = comparison();
    samples.push_back({terms_.select(test.term, a.term, b.term), test.value != 0 ? a.value : b.value});
  }

  std::vector<Sample> samples;

private:
  Sample any() { return samples[random_() % samples.size()]; }
  std::int32_t number() {
    constexpr std::array usual{0, 1, -1, 7, 32, 256, 1024, INT32_MAX, INT32_MIN};
    return usual.at(random_() % usual.size());
  }

  Terms terms_;
  std::mt19937 random_;
};

TEST(Solver, NeverRulesOutWhatARunReallyDoes) {
  int narrowed = 0;
  for (unsigned seed = 0; seed < 60; ++seed) {
    RandomFormulas formulas(seed);
    Decisions decisions;
    const Decision* path = nullptr;
    for (int step = 0; step < 8; ++step) {
      formulas.grow();
      const Sample test = formulas.comparison();
      Solver solver(path);
      // What it has worked out before an assumption must not outlast it.
      for (const Sample& sample : formulas.samples)
        std::ignore = solver.rangeOf(sample.term);
      ASSERT_TRUE(solver.assume(test.term, test.value != 0) && solver.isConsistent()) << seed;
      path = &decisions.add(path, test.term, test.value != 0, solver.assumed());
      Solver afresh(path);
      Solver unguided(nullptr);
      for (const Sample& sample : formulas.samples) {
        const Interval range = solver.rangeOf(sample.term);
        ASSERT_TRUE(range.holds({sample.value, sample.value})) << seed;
        ASSERT_TRUE(afresh.rangeOf(sample.term).holds(range)) << seed;
        narrowed += range.holds(unguided.rangeOf(sample.term)) ? 0 : 1;
      }
    }
  }
  EXPECT_GT(narrowed, 0);
}

TEST(Solver, SettlesAnEarlierChoiceByALaterTest) {
  Terms terms;
  const Term* n = terms.unknown(int_type);
  const Term* is_small = terms.apply(Operation::less, bool_type, n, terms.constant(1000));
  const Term* threads = terms.select(is_small, terms.constant(32), terms.constant(256));
  Solver solver(nullptr);
  EXPECT_FALSE(solver.valueOf(threads));
  ASSERT_TRUE(solver.assume(terms.apply(Operation::equal, bool_type, threads, terms.constant(256)), true));
  EXPECT_TRUE(solver.rangeOf(n).low == 1000);
  EXPECT_FALSE(solver.assume(terms.apply(Operation::less, bool_type, n, terms.constant(0)), true));
}

} // namespace
} // namespace culens

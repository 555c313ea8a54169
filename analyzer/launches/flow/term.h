#pragma once

// A number in host code, as a formula over the values that are only known at run time. Keeping the formula lets a
// later test settle an earlier value: `dim3 block(threads); switch (threads) { case 256: ...`.

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <tuple>

namespace clang {
class Expr;
} // namespace clang

namespace culens {

/// Holds every value of every integer type of up to 64 bits.
using Wide = __int128_t;

struct Interval {
  Wide low = 0;
  Wide high = 0;

  [[nodiscard]] bool isEmpty() const { return low > high; }
  [[nodiscard]] bool isSingle() const { return low == high; }
  [[nodiscard]] bool holds(const Interval& other) const { return low <= other.low && other.high <= high; }
  [[nodiscard]] Interval within(const Interval& other) const;
  [[nodiscard]] Interval joined(const Interval& other) const;
};

/// As constructed, that of a pointer.
struct IntegerType {
  unsigned bits = 64;
  bool is_signed = false;

  [[nodiscard]] Interval range() const;
  [[nodiscard]] Wide wrap(Wide value) const;
};
inline constexpr IntegerType bool_type{1, false};

/// `real` is a floating-point constant, and `fraction` the floating-point quotient of two integers, as in
/// `ceil(n / 256.0)`. Nothing else is known of floating-point numbers.
enum class Operation : std::uint8_t {
  constant,
  real,
  fraction,
  unknown,
  convert,
  select,
  add,
  subtract,
  multiply,
  divide,
  divide_up,
  remainder,
  shift_left,
  shift_right,
  bit_and,
  bit_or,
  bit_xor,
  less,
  equal
};

/// Where an unknown comes from: an argument of the function that the reading starts at, the status that a call of
/// the CUDA runtime returns, or something that is named after the size of a warp.
enum class Origin : std::uint8_t { other, input, status, warp_size };

struct Term {
  Operation operation{};
  IntegerType type;
  /// A `select` has its condition first. An unknown that a call returns has the call's constant arguments.
  std::array<const Term*, 3> operands{};
  Wide value = 0;
  double real = 0;
  Origin origin{};
  const clang::Expr* source = nullptr; ///< Of an unknown.
  int depth = 0;
  bool names_function = false;
  bool has_verdict = false; ///< It holds an unknown with arguments.

  [[nodiscard]] bool isConstant() const { return operation == Operation::constant; }
  [[nodiscard]] bool isFloating() const {
    return operation == Operation::real || operation == Operation::fraction;
  }
};

/// Pointers to functions and to device memory are numbers from these up, where no real size or index lies.
inline constexpr Wide first_function = Wide{0x7e57} << 48;
inline constexpr Wide device_allocation = Wide{0x5e57} << 48;

/// All that an operation on two integers can give.
[[nodiscard]] Interval applyToRanges(Operation operation, IntegerType type, Interval left, Interval right);

/// Makes and owns terms. Equal formulas are one object, so they are compared by address.
class Terms {
public:
  const Term* constant(Wide value);
  const Term* real(double value);
  const Term* fraction(const Term* above, const Term* below) {
    return make(Operation::fraction, {}, {above, below});
  }
  const Term* unknown(IntegerType type, const clang::Expr* source = nullptr, Origin origin = Origin::other,
                      std::array<const Term*, 3> inputs = {});
  const Term* convert(const Term* term, IntegerType type);
  const Term* apply(Operation operation, IntegerType type, const Term* left, const Term* right);
  const Term* select(const Term* condition, const Term* if_true, const Term* if_false);
  const Term* isZero(const Term* term) { return apply(Operation::equal, bool_type, term, constant(0)); }
  const Term* isTrue(const Term* term) { return term->type.bits == 1 ? term : isZero(isZero(term)); }

private:
  const Term* make(Operation operation, IntegerType type, std::array<const Term*, 3> operands);

  std::deque<Term> terms_;
  std::map<Wide, const Term*> constants_;
  std::map<std::uint64_t, const Term*> reals_;
  std::map<std::tuple<Operation, unsigned, bool, std::array<const Term*, 3>>, const Term*> formulas_;
};

} // namespace culens

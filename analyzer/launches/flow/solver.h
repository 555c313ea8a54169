#pragma once

#include "analyzer/launches/flow/term.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/ImmutableMap.h>
#include <llvm/ADT/STLFunctionalExtras.h>

#include <deque>
#include <optional>
#include <vector>

namespace culens {

using TermBounds = std::vector<std::pair<const Term*, Interval>>;
using BoundsByTerm = llvm::ImmutableMap<const Term*, const Interval*>;

/// A run-time condition that a path through the code has passed. Paths share the decisions that they start with.
struct Decision {
  const Decision* earlier = nullptr;
  int count = 0; ///< With the earlier ones.
  const Term* condition = nullptr;
  bool holds = false;
  TermBounds bounds;           ///< What follows from it.
  BoundsByTerm known{nullptr}; ///< With what follows from the earlier ones.
  bool asserted = false;       ///< The other way ends the program or throws.
};

/// Makes and owns decisions.
class Decisions {
public:
  Decision& add(const Decision* earlier, const Term* condition, bool holds, TermBounds bounds);
  /// The one that was added last, or `back` before it.
  Decision& latest(std::size_t back = 0) { return decisions_[decisions_.size() - 1 - back]; }

private:
  BoundsByTerm::Factory maps_{/*canonicalize=*/false};
  std::deque<Decision> decisions_;
};

/// Whether it only tests a status of the CUDA runtime or a pointer, and the other way ends the program.
[[nodiscard]] bool isErrorCheck(const Decision& decision);

/// Works out the range of a term on one path. It may give too wide a range, and never too narrow a one.
class Solver {
public:
  explicit Solver(const Decision* path) : path_(path) {}

  [[nodiscard]] Interval rangeOf(const Term* term);
  /// Absent for a null term too.
  [[nodiscard]] std::optional<Wide> valueOf(const Term* term);
  /// The term itself, or the arm that is taken if it is a choice whose condition is known.
  [[nodiscard]] const Term* decide(const Term* term);
  /// False if that contradicts what is known.
  [[nodiscard]] bool assume(const Term* condition, bool holds);
  /// Whether the path's decisions can still all be made, after what was assumed. Slower than `assume`'s own test.
  [[nodiscard]] bool isConsistent();
  [[nodiscard]] const TermBounds& assumed() const { return assumed_; }

private:
  [[nodiscard]] const Interval* boundOf(const Term* term) const;
  Interval compute(const Term& term);
  bool narrow(const Term* term, Interval wanted);
  bool narrowComparison(const Term& comparison, bool holds);
  bool canBeIn(const Term* term, Interval wanted, int& effort);

  const Decision* path_;
  llvm::DenseMap<const Term*, Interval> bounds_; ///< Those that were assumed, which lie within the path's.
  llvm::DenseMap<const Term*, Interval> ranges_;
  TermBounds assumed_;
  bool contradicted_ = false;
};

/// Calls `visit` once for the term and for each term in it, outermost first. Where it returns false, the operands
/// are left out.
void forEachTerm(const Term* term, llvm::function_ref<bool(const Term&)> visit);

} // namespace culens

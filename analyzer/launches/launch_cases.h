#pragma once

// From the formulas of a launch to the few launches that it can be.

#include "analyzer/launches/flow/solver.h"
#include "analyzer/model/facts.h"

namespace clang {
class ASTContext;
} // namespace clang

namespace culens {

inline constexpr Wide most_threads = 1024;

using TermExtent = std::array<const Term*, 3>;

/// No term is null.
struct LaunchTerms {
  const Term* kernel = nullptr;
  TermExtent grid{};
  TermExtent block{};
  TermExtent cluster{};
  const Term* dynamic_shared = nullptr;
  const Term* cooperative = nullptr;
};

/// One way in which the run-time conditions can turn out.
struct LaunchCase {
  Solver solver;
  bool uncertain = false; ///< A condition was taken to hold, which the path does not require.
};

/// A case for each kernel, block, cluster and size of shared memory that the launch can have. Where one of these
/// has too many values, or some that are not known, it stays open.
[[nodiscard]] std::vector<LaunchCase> casesOf(const LaunchTerms& launch, const Decision* path, Terms& terms);

/// The launch's figures in that case, without its place and its arguments.
[[nodiscard]] Launch figuresOf(const LaunchTerms& launch, LaunchCase& chosen, const clang::ASTContext& context);

/// Whether the path passes a run-time test, other than one for an error that ends the program.
[[nodiscard]] bool isConditional(const Decision* path);
/// Whether the path rests on the answer of an unknown function that was asked about one of the launch's sizes.
[[nodiscard]] bool isVetted(const Decision* path, const Launch& launch);

/// Its text in the source, cut short if it is long.
[[nodiscard]] std::string textOf(const clang::Expr& expression, const clang::ASTContext& context);

} // namespace culens

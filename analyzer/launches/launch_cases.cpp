#include "analyzer/launches/launch_cases.h"

#include "analyzer/support/text.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Expr.h>

namespace culens {
namespace {

constexpr std::size_t most_kernels = 512;
constexpr std::size_t most_values = 48;
constexpr Wide most_values_of_an_unknown = 8;
constexpr Wide threads_of_a_warp = 32;

Figure figureOf(const Term* term, Solver& solver) {
  const std::optional<Wide> value = solver.valueOf(term);
  return value ? Figure(static_cast<std::int64_t>(*value)) : std::nullopt;
}

/// Visits the terms that the value still depends on. A choice that is decided depends on one of its arms only.
void forEachOpenTerm(const Term* whole, Solver& solver, bool with_conditions,
                     llvm::function_ref<void(const Term&)> visit) {
  llvm::SmallPtrSet<const Term*, 16> seen;
  for (llvm::SmallVector<const Term*> pending{whole}; !pending.empty();) {
    const Term* term = pending.pop_back_val();
    if (term == nullptr || !seen.insert(term).second || solver.valueOf(term))
      continue;
    const auto [first, second, third] = term->operands;
    const bool is_choice = term->operation == Operation::select;
    if (const std::optional<Wide> condition = is_choice ? solver.valueOf(first) : std::nullopt) {
      pending.push_back(*condition != 0 ? second : third);
      continue;
    }
    visit(*term);
    if (term->operation != Operation::unknown)
      pending.append({third, second, is_choice && !with_conditions ? nullptr : first});
  }
}

class Splitter {
public:
  explicit Splitter(Terms& terms) : terms_(terms) {}

  /// Cases in each of which all of `wanted` are known, or none if there is no such list of at most `most`.
  /// With `partly`, a case in which they are not known is kept as well.
  std::vector<LaunchCase> split(const LaunchCase& start, llvm::ArrayRef<const Term*> wanted, std::size_t most,
                                bool partly = false) {
    const auto first_open = [&](LaunchCase& chosen) {
      const auto* open = llvm::find_if(wanted, [&](const Term* term) { return !chosen.solver.valueOf(term); });
      return open != wanted.end() ? *open : nullptr;
    };
    std::vector<LaunchCase> done;
    std::deque<LaunchCase> pending{start};
    for (std::size_t effort = most * 4; !pending.empty(); --effort) {
      LaunchCase next = std::move(pending.back());
      pending.pop_back();
      const Term* open = first_open(next);
      if (const Term* question = open != nullptr ? questionAbout(open, next.solver) : nullptr) {
        // An arm that stays open goes first, since one value that cannot be known ends the search.
        for (const bool holds : {false, true})
          if (LaunchCase arm = next; arm.solver.assume(question, holds))
            pending.insert(first_open(arm) == open ? pending.end() : pending.begin(), std::move(arm));
      } else if (next.solver.isConsistent()) {
        if (open != nullptr && !partly)
          return {};
        done.push_back(std::move(next));
      }
      if (effort == 0 || done.size() > most)
        return {};
    }
    for (LaunchCase& chosen : done)
      chosen.uncertain = chosen.uncertain || done.size() > 1;
    return done;
  }

private:
  /// A condition whose answer brings the term nearer to a single value; null if there is none.
  const Term* questionAbout(const Term* whole, Solver& solver) {
    const Term* choice = nullptr;
    const Term* narrow = nullptr;
    forEachOpenTerm(whole, solver, false, [&](const Term& term) {
      const Interval range = solver.rangeOf(&term);
      if (choice == nullptr && term.operation == Operation::select)
        choice = term.operands[0];
      // A count of warps is one of a few, but a count of threads that is merely small is a range.
      if (narrow == nullptr && term.operation >= Operation::add && term.operation <= Operation::shift_right)
        for (const Term* operand : {term.operands[0], term.operands[1]})
          if (const Interval values = solver.rangeOf(operand);
              !values.isSingle() && values.high - values.low < most_values_of_an_unknown &&
              range.high >= threads_of_a_warp)
            narrow = terms_.apply(Operation::equal, bool_type, operand, terms_.constant(values.low));
    });
    return choice != nullptr ? choice : narrow;
  }

  Terms& terms_;
};

/// A variable that is named after the size of a warp has the one that all of NVIDIA's GPUs have.
void assumeWarpSize(const LaunchTerms& launch, LaunchCase& chosen, Terms& terms) {
  for (const Term* whole :
       {launch.kernel, launch.block[0], launch.block[1], launch.block[2], launch.dynamic_shared})
    forEachTerm(whole, [&](const Term& term) {
      if (term.origin == Origin::warp_size && !chosen.solver.valueOf(&term))
        if (Solver tried = chosen.solver;
            tried.assume(terms.apply(Operation::equal, bool_type, &term, terms.constant(threads_of_a_warp)),
                         true) &&
            tried.isConsistent())
          chosen = {std::move(tried), true};
      return true;
    });
}

/// The term's largest value, with each arm of a choice held to its condition, as `min` needs.
Wide highestOf(const Term* term, Solver& solver, int depth = 4) {
  const Wide high = solver.rangeOf(term).high;
  const auto [first, second, third] = term->operands;
  // A negative number becomes a huge unsigned one, but then the launch fails anyway.
  if (term->operation == Operation::convert)
    return std::min(high, highestOf(first, solver, depth));
  if (term->operation != Operation::select || depth == 0)
    return high;
  Wide highest = 0;
  for (const bool holds : {true, false})
    if (Solver arm = solver; arm.assume(first, holds))
      highest = std::max(highest, highestOf(holds ? second : third, arm, depth - 1));
  return std::min(high, highest);
}

const Term* withoutConversions(const Term* term) {
  while (term->operation == Operation::convert)
    term = term->operands[0];
  return term;
}

/// The term itself, or all that it is the minimum of.
void collectCaps(const Term* term, std::vector<const Term*>& caps) {
  term = withoutConversions(term);
  const auto [test, if_less, otherwise] = term->operands;
  if (term->operation != Operation::select || test->operation != Operation::less ||
      withoutConversions(test->operands[0]) != withoutConversions(if_less) ||
      withoutConversions(test->operands[1]) != withoutConversions(otherwise)) {
    caps.push_back(term);
    return;
  }
  collectCaps(if_less, caps);
  collectCaps(otherwise, caps);
}

Figure mostThreadsOf(const TermExtent& block, Solver& solver) {
  const auto product = [&](llvm::ArrayRef<const Term*> sizes) {
    Wide threads = 1;
    for (const Term* size : sizes)
      threads *= std::clamp<Wide>(highestOf(size, solver), 1, most_threads + 1);
    return threads;
  };
  Wide most = product(block);
  // With `y = min(rows, 128 / x)`, the product of x and y is at most 128.
  for (std::size_t axis = 0; axis < block.size(); ++axis) {
    std::vector<const Term*> caps;
    for (collectCaps(block.at(axis), caps); const Term* cap : caps) {
      std::vector<const Term*> factors(block.begin(), block.end());
      factors.erase(factors.begin() + static_cast<std::ptrdiff_t>(axis));
      for (; cap->operation == Operation::divide; cap = withoutConversions(cap->operands[0])) {
        const auto divisor = std::ranges::find(factors, withoutConversions(cap->operands[1]), withoutConversions);
        if (divisor == factors.end())
          break;
        factors.erase(divisor);
      }
      factors.push_back(cap);
      most = std::min(most, product(factors));
    }
  }
  return most <= most_threads ? Figure(static_cast<std::int64_t>(most)) : std::nullopt;
}

/// The first expressions whose values are missing.
OptionalText unknownsIn(llvm::ArrayRef<const Term*> wholes, Solver& solver, const clang::ASTContext& context) {
  constexpr std::size_t most_named = 3;
  std::vector<std::string> texts;
  for (const bool with_conditions : {false, true})
    for (const Term* whole : texts.empty() ? wholes : llvm::ArrayRef<const Term*>())
      forEachOpenTerm(whole, solver, with_conditions, [&](const Term& term) {
        if (term.source != nullptr && texts.size() < most_named)
          if (std::string text = textOf(*term.source, context); !llvm::is_contained(texts, text))
            texts.push_back(std::move(text));
      });
  return texts.empty() ? std::nullopt : OptionalText(join(texts, ", "));
}

} // namespace

std::vector<LaunchCase> casesOf(const LaunchTerms& launch, const Decision* path, Terms& terms) {
  std::vector<LaunchCase> cases{{Solver(path)}};
  assumeWarpSize(launch, cases.front(), terms);
  const auto refine = [&](llvm::ArrayRef<const Term*> wanted, std::size_t most, bool partly) {
    if (llvm::all_of(wanted, [](const Term* term) { return term->isConstant(); }))
      return;
    for (LaunchCase& whole : std::exchange(cases, {})) {
      std::vector<LaunchCase> parts = Splitter(terms).split(whole, wanted, most, partly);
      if (parts.empty())
        parts.push_back(std::move(whole));
      std::ranges::move(parts, std::back_inserter(cases));
    }
  };
  refine({launch.kernel}, most_kernels, true);
  const auto [x, y, z] = launch.block;
  refine({terms.apply(Operation::multiply, {}, terms.apply(Operation::multiply, {}, x, y), z), x, y, z},
         most_values, false);
  refine(launch.cluster, most_values, false);
  if (cases.size() <= most_kernels)
    refine({launch.dynamic_shared}, most_values, false);
  return cases;
}

Launch figuresOf(const LaunchTerms& launch, LaunchCase& chosen, const clang::ASTContext& context) {
  Solver& solver = chosen.solver;
  const auto read = [&](const TermExtent& extent) {
    return std::tuple(figureOf(extent[0], solver), figureOf(extent[1], solver), figureOf(extent[2], solver));
  };
  Launch figures{.dynamic_shared = figureOf(launch.dynamic_shared, solver),
                 .cooperative = figureOf(launch.cooperative, solver).value_or(0) != 0,
                 .uncertain = chosen.uncertain};
  std::tie(figures.block_x, figures.block_y, figures.block_z) = read(launch.block);
  std::tie(figures.grid_x, figures.grid_y, figures.grid_z) = read(launch.grid);
  std::tie(figures.cluster_x, figures.cluster_y, figures.cluster_z) = read(launch.cluster);
  figures.shared_text = unknownsIn({launch.dynamic_shared}, solver, context);
  figures.block_text = unknownsIn(launch.block, solver, context);
  if (!figures.threads())
    figures.threads_at_most = mostThreadsOf(launch.block, solver);
  return figures;
}

bool isConditional(const Decision* path) {
  for (; path != nullptr; path = path->earlier)
    if (!isErrorCheck(*path))
      return true;
  return false;
}

bool isVetted(const Decision* path, const Launch& launch) {
  const std::array sizes{launch.threads(), launch.block_x, launch.block_y, launch.block_z,  launch.dynamic_shared,
                         launch.grid_x,    launch.grid_y,  launch.grid_z,  launch.cluster_x};
  bool vetted = false;
  for (; path != nullptr; path = path->earlier)
    forEachTerm(path->condition, [&](const Term& term) {
      for (const Term* input : term.operands)
        vetted = vetted || (term.operation == Operation::unknown && input != nullptr && input->value > 1 &&
                            llvm::is_contained(sizes, static_cast<std::int64_t>(input->value)));
      return term.has_verdict;
    });
  return vetted;
}

std::string textOf(const clang::Expr& expression, const clang::ASTContext& context) {
  constexpr std::size_t longest = 60;
  std::string text;
  llvm::raw_string_ostream stream(text);
  clang::PrintingPolicy policy = context.getPrintingPolicy();
  policy.SuppressImplicitBase = true;
  expression.IgnoreImplicit()->printPretty(stream, nullptr, policy, 0, " ");
  if (text.size() <= longest)
    return text;
  return text.substr(0, text.find_last_of(" (<,.:", longest) + 1) + "...";
}

} // namespace culens

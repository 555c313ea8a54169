#include "analyzer/trials/conflict_fixes.h"

#include "analyzer/findings/access_costs.h"
#include "analyzer/findings/trials.h"
#include "analyzer/support/error.h"
#include "analyzer/support/text.h"
#include "analyzer/trials/shared_arrays.h"
#include "analyzer/trials/trial_compiler.h"

#include <fmt/format.h>

#include <algorithm>

namespace culens {
namespace {

/// Padding can change the width of a line's accesses, so they are compared by line and kind.
struct LineCosts {
  std::int64_t cost = 0;
  std::int64_t ideal = 0;
  std::int64_t of_kernel = 0; ///< The wavefronts of all shared accesses.
  int unknown = 0;            ///< Shared accesses that have no cost.
  int faults = 0;
};

bool isCostlyConflict(const Access& access) { return access.space == MemorySpace::shared && isCostly(access); }

LineCosts costsAt(const Prediction& prediction, const Access& like) {
  LineCosts costs;
  for (const Access& access : prediction.accesses) {
    if (access.space != MemorySpace::shared)
      continue;
    costs.of_kernel += access.cost.value_or(0);
    costs.unknown += access.cost ? 0 : 1;
    costs.faults += access.misaligned_at || access.out_of_bounds_at ? 1 : 0;
    if (access.file == like.file && access.line == like.line && access.kind == like.kind) {
      costs.cost += access.cost.value_or(0);
      costs.ideal += access.ideal.value_or(0);
    }
  }
  return costs;
}

std::string paddingText(const Padding& padding) {
  std::string text = fmt::format("`{}` takes {} wavefronts to {}, ", padding.declarator,
                                 withCommas(padding.before), withCommas(padding.after));
  text += padding.blocks_after == padding.blocks_before
              ? "at the same occupancy."
              : fmt::format("with {} on an SM in place of {}.", counted(padding.blocks_after.value_or(0), "block"),
                            padding.blocks_before.value_or(0));
  if (padding.address_taken_at)
    text +=
        fmt::format(" Line {} takes the array's address, so check that it does not rely on the length of a row.",
                    *padding.address_taken_at);
  return text;
}

std::string textWithoutPadding(const Access& access, bool has_array) {
  std::string reason =
      has_array ? "No padding that was tried helps." : "There is no __shared__ array with rows to pad.";
  if (!access.swizzle)
    return reason;
  const Swizzle& swizzle = *access.swizzle;
  return fmt::format("{} A swizzle would take {} wavefronts to {}: in every access to the array, use element "
                     "`i ^ ((i >> {}) & {})` in place of `i`, where `i` counts elements of {} from its start.",
                     reason, withCommas(access.cost.value_or(0)), withCommas(swizzle.cost), swizzle.shift,
                     swizzle.mask, counted(swizzle.element_bytes, "byte"));
}

class PaddingSearch {
public:
  PaddingSearch(TrialCompiler& compiler, const LaunchInputs& inputs, const Prediction& prediction)
      : compiler_(compiler), inputs_(inputs), prediction_(prediction) {}

  ConflictFix fix(const Access& access) {
    const std::vector<SharedArray> arrays = arraysBehind(compiler_.sources, *compiler_.original.kernel, access);
    // The paddings are compiled as the unchanged kernel is here, so that like is compared with like.
    if (!arrays.empty() && !blocks_before_)
      blocks_before_ = blocksOf(*compiler_.calibrate().assessment.kernels.front().kernel);
    ConflictFix fix;
    for (const SharedArray& array : arrays)
      if (std::optional<Padding> padding = bestFor(array, access);
          padding && (!fix.padding || padding->after < fix.padding->after))
        fix.padding = std::move(padding);
    fix.text = fix.padding ? paddingText(*fix.padding) : textWithoutPadding(access, !arrays.empty());
    return fix;
  }

private:
  struct Outcome {
    Prediction prediction;
    std::int64_t blocks_per_sm = 0;
  };

  /// It starts with one bank or one access, whichever is wider, and doubles that.
  std::optional<Padding> bestFor(const SharedArray& array, const Access& access) {
    constexpr std::int64_t bank_bytes = 4;
    constexpr int doublings = 3;
    const LineCosts before = costsAt(prediction_, access);
    const std::int64_t first = std::max<std::int64_t>(std::max(access.width, bank_bytes) / array.element_bytes, 1);
    std::optional<Padding> best;
    for (int step = 0; step <= doublings && !compiler_.context.cancellation.requested(); ++step) {
      Padding padding = array.paddedBy(first << step);
      const std::optional<Outcome>& outcome = outcomeOf(padding);
      if (!outcome)
        break; // A longer row would not compile either.
      const LineCosts after = costsAt(outcome->prediction, access);
      if (outcome->blocks_per_sm == 0 || after.faults > before.faults || after.unknown > before.unknown ||
          after.of_kernel >= before.of_kernel || after.cost >= (best ? best->after : before.cost))
        continue;
      padding.before = before.cost;
      padding.after = after.cost;
      padding.blocks_before = blocks_before_;
      padding.blocks_after = outcome->blocks_per_sm;
      best = std::move(padding);
      if (after.cost <= after.ideal)
        break;
    }
    return best;
  }

  /// Absent if it does not compile.
  const std::optional<Outcome>& outcomeOf(const Padding& padding) {
    const SourceSpan span{padding.file, padding.begin, padding.end};
    const auto [entry, is_new] = outcomes_.try_emplace({span, padding.length});
    if (!is_new)
      return entry->second;
    const CompiledTrial trial = compiler_.compile({.replacements = {{span, padding.length}}});
    if (!trial.assessment.kernels.empty()) {
      const KernelResult& kernel = trial.assessment.kernels.front();
      entry->second = {compiler_.predict(trial, kernel, inputs_).prediction.value_or(Prediction()),
                       blocksOf(*kernel.kernel)};
    }
    return entry->second;
  }

  [[nodiscard]] std::int64_t blocksOf(const Kernel& kernel) const {
    const Extent& block = prediction_.block;
    const Occupancy launch{.block = block[0] * block[1] * block[2],
                           .dynamic_shared = inputs_.dynamic_shared.value_or(0)};
    return trialOf({.kernel = &kernel}, launch).occupancy.value_or(Occupancy()).blocks_per_sm;
  }

  TrialCompiler& compiler_;
  const LaunchInputs& inputs_;
  const Prediction& prediction_;
  Figure blocks_before_;
  std::map<std::pair<SourceSpan, std::string>, std::optional<Outcome>> outcomes_;
};

} // namespace

bool hasCostlyConflict(const Prediction& prediction) {
  return std::ranges::any_of(prediction.accesses, isCostlyConflict);
}

ConflictFixes fixConflicts(CompileContext& context, Invocation invocation, const KernelResult& kernel,
                           std::string_view ptx, const LaunchInputs& inputs, const Settings& settings) {
  if (kernel.prediction == nullptr || !hasCostlyConflict(*kernel.prediction))
    return {};
  if (!invocation.driver->traits.compiles_slices)
    throw Error("that needs a unit that nvcc compiles");
  TrialCompiler compiler(context, std::move(invocation), kernel, ptx, settings);
  PaddingSearch search(compiler, inputs, *kernel.prediction);
  ConflictFixes fixes;
  for (const Access& access : kernel.prediction->accesses)
    if (isCostlyConflict(access))
      fixes[&access] = search.fix(access);
  if (context.cancellation.requested())
    throw Error("it was stopped");
  return fixes;
}

} // namespace culens

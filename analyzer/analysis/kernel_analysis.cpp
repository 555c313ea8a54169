#include "analyzer/analysis/kernel_analysis.h"

#include "analyzer/compile/compilation.h"
#include "analyzer/compile/run_each.h"
#include "analyzer/extract/harvest.h"
#include "analyzer/extract/source_facts.h"
#include "analyzer/formats/ptxas_log.h"
#include "analyzer/query/kernel_pattern.h"
#include "analyzer/slicing/slice_steps.h"
#include "analyzer/support/error.h"
#include "analyzer/support/text.h"

#include <algorithm>
#include <cctype>
#include <utility>

namespace culens {
namespace {

/// The longest word that a kernel has to have in its own name to match.
std::string wordOf(std::string_view pattern) {
  std::string_view longest;
  pattern = pattern.starts_with("_Z") ? "" : pattern.substr(0, pattern.find_first_of("<("));
  while (!pattern.empty()) {
    const auto* end =
        std::ranges::find_if(pattern, [](unsigned char c) { return std::isalnum(c) == 0 && c != '_'; });
    longest = std::ranges::max(longest, std::string_view(pattern.begin(), end), {}, &std::string_view::size);
    pattern = {std::min(end + 1, pattern.end()), pattern.end()};
  }
  return std::string(longest);
}

std::vector<ReadableName> wantedIn(const SourceIndex& index, const KernelWish& wish) {
  std::vector<Kernel> kernels;
  for (const SourceKernel& kernel : index.kernels)
    if (const ReadableName name = readableName(kernel.mangled); kernel.defined)
      kernels.push_back({.name = name.full, .mangled = kernel.mangled, .family = name.family});
  wish.narrow(kernels);
  std::vector<ReadableName> names;
  names.reserve(kernels.size());
  for (const Kernel& kernel : kernels)
    names.push_back({kernel.name, kernel.family});
  return names;
}

/// Sorts out what a slice brings along, such as overloads, or what else the whole unit has.
void keepWanted(const KernelWish& wish, Unit& unit) {
  UnitFacts& facts = unit.facts.edit();
  wish.narrow(facts.kernels);
  const auto lacks = [&](const auto& value, std::string Kernel::* key) {
    return std::ranges::none_of(facts.kernels, [&](const Kernel& kernel) { return kernel.*key == value; });
  };
  std::erase_if(facts.functions, [&](const DeviceFunction& callee) { return lacks(callee.kernel, &Kernel::id); });
  std::erase_if(facts.evidence, [&](const Evidence& evidence) { return lacks(evidence.kernel, &Kernel::id); });
  std::erase_if(facts.launches, [&](const Launch& launch) { return lacks(launch.kernel_name, &Kernel::name); });
  std::erase_if(unit.samples.kernels, [&](const KernelTime& time) { return lacks(time.kernel, &Kernel::id); });
}

class KernelCompile {
public:
  KernelCompile(CompileContext& context, Invocation invocation) : compilation_(context, std::move(invocation)) {}

  Unit run(const UnitName& name, const KernelWish& wish) {
    Unit unit{.name = name};
    if (compilation_.refused() || compilation_.plan.not_understood || !compilation_.traits().compiles_slices)
      compileAll();
    else if (!compileWanted(wish))
      return unit;
    if (!files_)
      files_.emplace(compilation_);
    harvest(compilation_, *files_, unit);
    if (index_)
      addSourceFacts(*index_, *files_, unit.facts.edit());
    keepWanted(wish, unit);
    return unit;
  }

private:
  void compileAll() {
    const bool readable = compilation_.plan.firstStep(Phase::preprocess) != nullptr;
    compilation_.runAll();
    if (readable)
      index_ = indexUnit(compilation_);
  }

  /// Only a whole compile tells whether the unit pads static shared memory.
  [[nodiscard]] bool mayLackPadding(const PlannedTarget& target, std::string_view text) const {
    const std::int64_t alignment = target.ptxas && !target.relocatable ? dynamicAlignmentBound(text) : 0;
    return alignment > 0 && std::ranges::any_of(parsePtxasLog(compilation_.result(*target.ptxas).log).kernels,
                                                [&](const PtxasKernel& kernel) {
                                                  return kernel.shared_bytes.value_or(0) % alignment != 0;
                                                });
  }

  /// Null if the preprocessor failed.
  const std::string* textFor(const PlannedTarget& target) {
    const int index = preprocessIndexOf(compilation_.plan, target);
    if (compilation_.result(index).status == Status::skipped && compilation_.run(index).status == Status::ok)
      texts_[index] = readFile(compilation_.plan.step(index).product.value_or(""));
    return texts_.contains(index) ? &texts_[index] : nullptr;
  }

  /// False if the unit has none of them.
  bool compileWanted(const KernelWish& wish) {
    std::vector<PlannedTarget>& targets = compilation_.plan.targets;
    std::erase_if(targets, [&](const PlannedTarget& target) { return wish.arch && target.arch != wish.arch; });
    if (targets.empty())
      return false;
    const std::string* first = textFor(targets.front());
    if (first == nullptr)
      return true;
    if (!contains(*first, wish.word))
      return false;
    // Only the host's code tells which instantiations there are.
    index_ = indexUnit(compilation_);
    const std::vector<ReadableName> wanted = wantedIn(*index_, wish);
    if (wanted.empty() && !index_->problem)
      return false;

    for (const PlannedTarget& target : targets)
      textFor(target);
    files_.emplace(compilation_);
    Slicer slicer(toolkitFilesOf(compilation_));
    std::set<std::string> overloaded;
    const ProcessLimits limits = compilation_.context.limits();
    for (const PlannedTarget& target : targets) {
      const std::string* text = textFor(target);
      if (text == nullptr)
        continue;
      slicer.update(*text);
      if (index_->problem || compileSlice(compilation_, target, slicer, {wanted}, overloaded, limits).error ||
          mayLackPadding(target, *text))
        compileText(compilation_, target, *text, true, limits);
    }
    return true;
  }

  Compilation compilation_;
  std::map<int, std::string> texts_; ///< By step.
  std::optional<SourceIndex> index_;
  std::optional<UnitFiles> files_;
};

} // namespace

Unit compileKernels(CompileContext& context, const UnitName& name, Invocation invocation, const KernelWish& wish) {
  return KernelCompile(context, std::move(invocation)).run(name, wish);
}

std::vector<Unit> analyzeKernels(CompileContext& context, const std::vector<UnitRequest>& units,
                                 const std::string& pattern, Capacity capacity,
                                 const ProgressListener& on_progress) {
  const KernelWish wish{wordOf(pattern), [&](std::vector<Kernel>& kernels) {
                          std::erase_if(kernels,
                                        [&](const Kernel& kernel) { return !matchesKernel(pattern, kernel); });
                        }};
  std::vector<Unit> results(units.size());
  runEach(units.size(), pattern, capacity, on_progress, [&](std::size_t index) {
    if (!context.cancellation.requested())
      results[index] = compileKernels(
          context, units[index].name,
          makeInvocation(units[index].command, {context.options.archs, !context.options.figures_only}), wish);
  });
  std::erase_if(results, [](const Unit& unit) {
    return unit.facts->kernels.empty() && unit.facts->outcome.status == Status::ok;
  });
  if (results.empty() && !context.cancellation.requested())
    throw Error("no kernel of {} matches '{}'; write * for any text, as in '*{}*'",
                units.size() == 1 ? units.front().name.display() : counted(std::ssize(units), "unit"), pattern,
                wish.word);
  return results;
}

} // namespace culens

#include "analyzer/analysis/tuner.h"

#include "analyzer/analysis/macro_sweep.h"
#include "analyzer/compile/compilation.h"
#include "analyzer/compile/run_each.h"
#include "analyzer/compile/unit_files.h"
#include "analyzer/findings/launch_choice.h"
#include "analyzer/findings/trials.h"
#include "analyzer/formats/cubin.h"
#include "analyzer/formats/kernel_attribute.h"
#include "analyzer/formats/names.h"
#include "analyzer/formats/ptxas_log.h"
#include "analyzer/slicing/slice_steps.h"
#include "analyzer/support/error.h"
#include "analyzer/support/text.h"

#include <algorithm>

namespace culens {
namespace {

void requireUnchangedSource(CompileContext& context, const Unit& unit) {
  for (const SourceFile& source : unit.facts->sources)
    if (const fs::path file = context.root / source.file;
        !context.overlay->isFile(file) || digestOf(context.overlay->read(file)) != source.text)
      throw Error("{} has changed since that run; run `culens analyze` again first", source.file);
}

/// Zero where the store does not have the target's PTX, as for an editor's older result.
std::int64_t dynamicAlignmentIn(Store& store, const Target& target) {
  try {
    return dynamicAlignmentOf(store.loadBlob(target.ptx.value_or("")));
  } catch (const Error&) {
    return 0;
  }
}

class Tuner {
public:
  Tuner(Compilation& compilation, const KernelResult& result, const ArchLimits& arch, const Occupancy& launch,
        std::int64_t dynamic_alignment)
      : compilation_(compilation), kernel_(*result.kernel), arch_(arch), launch_(launch) {
    const Plan& plan = compilation.plan;
    const auto target = std::ranges::find_if(plan.targets, [&](const PlannedTarget& planned) {
      return planned.ptxas && planned.arch == kernel_.arch && planned.virtual_arch == result.target().virtual_arch;
    });
    if (target == plan.targets.end())
      throw Error("cannot take the compile of {} apart: {}", result.unit->name.display(),
                  plan.not_understood.value_or(firstErrorText(plan.messages, "its targets have changed")));
    target_ = &*target;
    preprocess_ = preprocessIndexOf(plan, *target);
    const StepResult& preprocessed = compilation.run(preprocess_);
    if (preprocessed.status != Status::ok)
      throw Error("{} no longer compiles: {}", result.unit->name.display(),
                  firstErrorText(preprocessed.log, "it was stopped"));
    text_ = readFile(plan.step(preprocess_).product.value_or(""));
    if (OptionalText slice = faithfulSlice(result, dynamic_alignment))
      text_ = std::move(*slice);
  }

  [[nodiscard]] bool isRelocatable() const { return target_->relocatable; }

  /// With no attribute in the attempt, the kernel as it is.
  [[nodiscard]] Trial compile(const Attempt& attempt) const {
    if (!attempt.blocks && !attempt.registers)
      return measure(attempt, text_);
    const std::string name = attempt.blocks ? "launch_bounds" : "maxnreg";
    const std::string arguments = attempt.blocks ? fmt::format("({}, {})", launch_.block, *attempt.blocks)
                                                 : fmt::format("({})", attempt.registers.value_or(0));
    Trial trial;
    try {
      trial = measure(attempt, textWith(name + arguments));
    } catch (const Error& failure) {
      trial.error = failure.what();
    }
    trial.attribute = "__" + name + "__" + arguments;
    return trial;
  }

private:
  /// A slice stands in for the unit only if it gives the kernel the figures that the unit gave it.
  [[nodiscard]] OptionalText faithfulSlice(const KernelResult& result, std::int64_t dynamic_alignment) const {
    Slicer slicer(toolkitFilesOf(compilation_));
    slicer.update(text_);
    std::set<std::string> overloaded;
    const SliceOrder order = orderSlice(*result.unit->facts, {&kernel_}, dynamic_alignment);
    SliceOutcome slice =
        compileSlice(compilation_, *target_, slicer, order, overloaded, compilation_.context.limits());
    const PtxasLog log = parsePtxasLog(compilation_.result(target_->ptxas.value_or(0)).log);
    const auto before_link = [&](Figure Kernel::* unlinked, Figure Kernel::* figure) {
      return kernel_.*(kernel_.unlinked_registers ? unlinked : figure);
    };
    const bool agrees = !slice.error && std::ranges::any_of(log.kernels, [&](const PtxasKernel& sliced) {
      return readableName(sliced.mangled).full == kernel_.name &&
             sliced.registers == before_link(&Kernel::unlinked_registers, &Kernel::registers) &&
             sliced.frame.stack_bytes == before_link(&Kernel::unlinked_stack_bytes, &Kernel::stack_bytes) &&
             sliced.shared_bytes == before_link(&Kernel::unlinked_shared_bytes, &Kernel::shared_bytes) &&
             sliced.frame.spill_stores == kernel_.spill_stores && sliced.frame.spill_loads == kernel_.spill_loads;
    });
    return agrees ? OptionalText(std::move(slice.text)) : std::nullopt;
  }

  [[nodiscard]] std::string textWith(const std::string& attribute) const {
    FileNamer namer(compilation_.context.root, compilation_.invocation.directory);
    OptionalText edited = withKernelAttribute(
        text_, [&](const std::string& file) { return namer(file) == kernel_.file; }, kernel_.line.value_or(0),
        attribute);
    if (!edited)
      throw Error("there is no `__global__` at the kernel's line");
    return std::move(*edited);
  }

  [[nodiscard]] Trial measure(const Attempt& attempt, const std::string& source) const {
    Compilation variant = compilation_.twin();
    const auto product = [&](int step) { return variant.plan.step(step).product.value_or(""); };
    const auto run = [&](int step, const std::vector<std::string>& more_arguments) {
      const StepResult& result = variant.runAgain(step, more_arguments, variant.context.limits());
      if (result.status != Status::ok)
        throw Error("{}", firstErrorText(result.log, "the compiler " + result.ending));
      return result.log;
    };

    writeFile(product(preprocess_), source);
    run(target_->ptx_step, {"-w"});
    const std::string ptx = readFile(product(target_->ptx_step));
    const PtxModule module = parsePtxModule(ptx);
    const auto entry = std::ranges::find_if(module.functions, [&](const PtxFunction& function) {
      return function.is_kernel && readableName(function.name).full == kernel_.name;
    });
    if (entry == module.functions.end())
      throw Error("the kernel is no longer compiled");
    if ((attempt.blocks && entry->min_blocks != attempt.blocks) ||
        (attempt.registers && !contains(entry->text, ".maxnreg")))
      throw Error("the attribute had no effect; another declaration of the kernel may have one of its own");
    const std::string symbol(entry->name);
    const int ptxas = target_->ptxas.value_or(0);
    const PtxasLog log = parsePtxasLog(
        run(ptxas, isRelocatable() ? std::vector<std::string>() : std::vector<std::string>{"--entry", symbol}));
    const auto figures = std::ranges::find(log.kernels, symbol, &PtxasKernel::mangled);
    if (figures == log.kernels.end())
      throw Error("ptxas gave no figures");

    Trial trial{.registers = figures->registers,
                .stack_bytes = figures->frame.stack_bytes,
                .shared_bytes = figures->shared_bytes,
                .code_bytes = parseCubin(readFile(product(ptxas))).functions[symbol].code_bytes};
    addSpills(trial, figures->frame.spill_stores, figures->frame.spill_loads);
    const std::vector<const PtxFunction*> reached = reachableFunctions(module, *entry);
    for (const PtxasFunction& callee : log.functions)
      if (!isRelocatable() || std::ranges::count(reached, module.find(callee.mangled)) > 0)
        addSpills(trial, callee.frame.spill_stores, callee.frame.spill_loads);
    BlockDemand demand = demandOf(kernel_);
    demand.registers = trial.registers.value_or(0);
    demand.max_threads = entry->max_threads;
    trial.occupancy = occupancyAt(arch_, demand, launch_);
    return trial;
  }

  Compilation& compilation_;
  const Kernel& kernel_;
  const ArchLimits& arch_;
  const Occupancy& launch_;
  const PlannedTarget* target_ = nullptr;
  int preprocess_ = 0;
  std::string text_; ///< The kernel's slice, or else the whole unit.
};

void tryAttributes(Store& store, CompileContext& context, const Recipe& recipe, const KernelResult& result,
                   const TuneRequest& request, const ProgressListener& on_progress, Tuning& tuning) {
  const Kernel& kernel = *result.kernel;
  const ArchLimits& arch = *limitsOf(kernel.arch);
  const Occupancy launch = tuning.trials.front().occupancy.value_or(Occupancy());
  Compilation compilation(context, makeInvocation(recipe.command, {recipe.archs}));
  const Tuner tuner(compilation, result, arch, launch, dynamicAlignmentIn(store, result.target()));
  // Trials are not linked, so neither is what they are held against.
  if (tuner.isRelocatable() && !std::exchange(tuning.provisional, true))
    tuning.trials = {tuner.compile({})};

  std::vector<Attempt> attempts =
      request.registers.empty() ? attemptsFor(arch, result, launch) : std::vector<Attempt>();
  for (const std::int64_t cap : request.registers)
    attempts.push_back({.registers = cap});
  tuning.trials.resize(attempts.size() + 1);
  const Figure memory = store.pastCosts(result.unit->name.file)[{Phase::cicc, kernel.arch}].peak_rss_bytes;
  runEach(
      attempts.size(), kernel.family, capacityFor(request.jobs, std::nullopt), on_progress,
      [&](std::size_t index) { tuning.trials[index + 1] = tuner.compile(attempts[index]); }, memory.value_or(0));
}

} // namespace

Tuning tuneKernel(Store& store, CompileContext& context, const Run& run, const KernelResult& result,
                  const TuneRequest& request, const ProgressListener& on_progress) {
  const Kernel& kernel = *result.kernel;
  const ArchLimits* arch = limitsOf(kernel.arch);
  if (arch == nullptr || !result.occupancy)
    throw Error("{} has no occupancy on {}, so there is nothing to trade; choose another with --arch",
                kernel.family, kernel.arch);
  if (!kernel.line)
    throw Error("the definition of {} was not located; analyze it without --figures-only", kernel.family);
  requireUnchangedSource(context, *result.unit);
  Occupancy launch = *result.occupancy;
  if (request.block) {
    launch.block = *request.block;
    launch.block_source = LaunchSource::config;
  }

  const Recipe recipe = Recipe::deserialize(store.loadRecipe(run.info.id, result.unit->name));
  if (!driverOf(recipe.command.compiler, recipe.command.file).traits.compiles_slices)
    throw Error("tuning needs nvcc, and {} is compiled by {}; analyze it with `--compiler nvcc` first",
                result.unit->name.display(), recipe.command.compiler);
  Tuning tuning{kernel.id,
                kernel.name,
                kernel.file,
                kernel.line,
                kernel.arch,
                kernel.provisional,
                {trialOf(result, launch)}};
  if (request.macros.empty())
    tryAttributes(store, context, recipe, result, request, on_progress, tuning);
  else
    sweepMacros(context, recipe, result, request, on_progress, tuning);
  markFrontier(tuning.trials);
  return tuning;
}

} // namespace culens

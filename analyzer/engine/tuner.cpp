#include "analyzer/engine/tuner.h"

#include "analyzer/engine/recipe.h"
#include "analyzer/engine/step_runner.h"
#include "analyzer/engine/unit_files.h"
#include "analyzer/findings/launch_choice.h"
#include "analyzer/findings/trials.h"
#include "analyzer/formats/cubin.h"
#include "analyzer/formats/diagnostics.h"
#include "analyzer/formats/kernel_attribute.h"
#include "analyzer/formats/names.h"
#include "analyzer/formats/ptxas_log.h"
#include "analyzer/support/error.h"
#include "analyzer/support/text.h"

#include <algorithm>

namespace culens {
namespace {

void requireUnchangedSource(CompileContext& context, const Unit& unit) {
  for (const SourceFile& source : unit.facts.sources)
    if (context.files.stateOf(context.root / source.file).value_or(FileStates::State()).digest != source.text)
      throw Error("{} has changed since that run; run `culens analyze` again first", source.file);
}

std::string firstError(const std::string& log, const std::string& otherwise) {
  const std::vector<Diagnostic> messages = parseDiagnostics(log);
  const auto error = std::ranges::find(messages, Severity::error, &Diagnostic::severity);
  return error != messages.end() ? error->message : otherwise;
}

void addSpills(Trial& trial, Figure stores, Figure loads) {
  trial.spill_stores = trial.spill_stores.value_or(0) + stores.value_or(0);
  trial.spill_loads = trial.spill_loads.value_or(0) + loads.value_or(0);
}

class Tuner {
public:
  Tuner(Workspace& workspace, const KernelResult& result, const ArchLimits& arch, const Occupancy& launch)
      : workspace_(workspace), kernel_(*result.kernel), arch_(arch), launch_(launch) {
    const Plan& plan = workspace.plan;
    const auto target = std::ranges::find_if(plan.targets, [&](const PlannedTarget& planned) {
      return planned.ptxas && planned.arch == kernel_.arch && planned.virtual_arch == result.target().virtual_arch;
    });
    if (target == plan.targets.end())
      throw Error(
          "cannot take the compile of {} apart: {}", result.unit->name.display(),
          plan.not_understood.value_or(firstError(workspace.driverMessages(), "its targets have changed")));
    cicc_ = &plan.step(target->cicc);
    ptxas_ = &plan.step(target->ptxas.value_or(0));
    for (const int step : cicc_->after) {
      runStep(workspace, step);
      if (workspace.result(step).status != Status::ok)
        throw Error("{} no longer compiles: {}", result.unit->name.display(),
                    firstError(workspace.result(step).log, "it was stopped"));
      input_ = plan.step(step).product.value_or("");
    }
    preprocessed_ = readFile(input_);
  }

  [[nodiscard]] Trial compile(const Attempt& attempt) const {
    const std::string name = attempt.blocks ? "launch_bounds" : "maxnreg";
    const std::string arguments = attempt.blocks ? fmt::format("({}, {})", launch_.block, *attempt.blocks)
                                                 : fmt::format("({})", attempt.registers.value_or(0));
    Trial trial;
    try {
      trial = measure(attempt, name + arguments);
    } catch (const Error& failure) {
      trial.error = failure.what();
    }
    trial.attribute = "__" + name + "__" + arguments;
    return trial;
  }

  void addOccupancy(Trial& trial, Figure max_threads) const {
    BlockDemand demand = demandOf(kernel_);
    demand.threads = launch_.block;
    demand.registers = trial.registers.value_or(0);
    demand.dynamic_shared = launch_.dynamic_shared;
    demand.max_threads = max_threads;
    Occupancy occupancy = computeOccupancy(arch_, demand);
    occupancy.block_source = launch_.block_source;
    occupancy.dynamic_shared_source = launch_.dynamic_shared_source;
    trial.occupancy = std::move(occupancy);
  }

private:
  [[nodiscard]] Trial measure(const Attempt& attempt, const std::string& attribute) const {
    const TemporaryFolder folder;
    const auto moved = [&](const std::string& text) {
      return replaceAll(text, workspace_.folder().string(), folder.path().string());
    };
    const auto run = [&](std::vector<std::string> words) {
      std::ranges::transform(words, words.begin(), moved);
      const StepResult result =
          stepResultOf(runProcess(workspace_.commandFor(words), workspace_.context.limits()), 0, 0);
      if (result.status != Status::ok)
        throw Error("{}", firstError(result.log, "the compiler " + result.ending));
      return result.log;
    };

    FileNamer namer(workspace_.context.root, workspace_.invocation.directory);
    const OptionalText edited = withKernelAttribute(
        preprocessed_, [&](const std::string& file) { return namer(file) == kernel_.file; },
        kernel_.line.value_or(0), attribute);
    if (!edited)
      throw Error("there is no `__global__` at the kernel's line");
    writeFile(moved(input_), *edited);
    run(cicc_->arguments);

    const std::string ptx = readFile(moved(cicc_->product.value_or("")));
    const PtxModule module = parsePtxModule(ptx);
    const auto entry = std::ranges::find_if(module.functions, [&](const PtxFunction& function) {
      return function.is_kernel && readableName(function.name).full == kernel_.name;
    });
    if (entry == module.functions.end() || entry->min_blocks != attempt.blocks ||
        (attempt.registers && !contains(entry->text, ".maxnreg")))
      throw Error("the attribute had no effect; another declaration of the kernel may have one of its own");
    const std::string symbol(entry->name);
    std::vector<std::string> assemble = ptxas_->arguments;
    if (!kernel_.provisional)
      assemble.insert(assemble.end(), {"--entry", symbol});
    const PtxasLog log = parsePtxasLog(run(assemble));
    const auto figures = std::ranges::find(log.kernels, symbol, &PtxasKernel::mangled);
    if (figures == log.kernels.end())
      throw Error("ptxas gave no figures");

    Trial trial{.registers = figures->registers,
                .stack_bytes = figures->frame.stack_bytes,
                .code_bytes =
                    parseCubin(readFile(moved(ptxas_->product.value_or("")))).functions[symbol].code_bytes};
    addSpills(trial, figures->frame.spill_stores, figures->frame.spill_loads);
    const std::vector<const PtxFunction*> reached = reachableFunctions(module, *entry);
    for (const PtxasFunction& callee : log.functions)
      if (!kernel_.provisional || std::ranges::count(reached, module.find(callee.mangled)) > 0)
        addSpills(trial, callee.frame.spill_stores, callee.frame.spill_loads);
    addOccupancy(trial, entry->max_threads);
    return trial;
  }

  Workspace& workspace_;
  const Kernel& kernel_;
  const ArchLimits& arch_;
  const Occupancy& launch_;
  const PlannedStep* cicc_ = nullptr;
  const PlannedStep* ptxas_ = nullptr;
  fs::path input_;
  std::string preprocessed_;
};

} // namespace

Tuning tuneKernel(CompileContext& context, const Run& run, const KernelResult& result, const TuneRequest& request,
                  const ProgressListener& on_progress) {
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

  const Recipe recipe = Recipe::deserialize(context.store.loadRecipe(run.info.id, result.unit->name));
  Workspace workspace(context, makeInvocation(recipe.command, {recipe.archs}));
  const Tuner tuner(workspace, result, *arch, launch);
  std::vector<Attempt> attempts =
      request.registers.empty() ? attemptsFor(*arch, result, launch) : std::vector<Attempt>();
  for (const std::int64_t cap : request.registers)
    attempts.push_back({.registers = cap});

  Tuning tuning{kernel.id,
                kernel.name,
                kernel.file,
                kernel.line,
                kernel.arch,
                kernel.provisional,
                std::vector<Trial>(attempts.size() + 1)};
  Trial& current = tuning.trials.front() = {
      .registers = kernel.registers, .stack_bytes = kernel.stack_bytes, .code_bytes = kernel.code_bytes};
  addSpills(current, kernel.spill_stores, kernel.spill_loads);
  for (const DeviceFunction* callee : result.callees)
    addSpills(current, callee->spill_stores, callee->spill_loads);
  tuner.addOccupancy(current, kernel.max_threads);

  Scheduler scheduler(capacityFor(request.jobs, std::nullopt));
  std::mutex mutex;
  Progress progress{.units = static_cast<int>(attempts.size()), .activity = kernel.family};
  const Figure memory = context.store.pastCosts(result.unit->name.file)[{Phase::cicc, kernel.arch}].peak_rss_bytes;
  for (std::size_t index = 0; index < attempts.size(); ++index)
    scheduler.add({.run =
                       [&, index] {
                         tuning.trials[index + 1] = tuner.compile(attempts[index]);
                         const std::scoped_lock lock(mutex);
                         progress.fraction = static_cast<double>(++progress.finished_units) / progress.units;
                         if (on_progress)
                           on_progress(progress);
                       },
                   .memory_bytes = memory.value_or(0)});
  scheduler.run();
  markFrontier(tuning.trials);
  return tuning;
}

} // namespace culens

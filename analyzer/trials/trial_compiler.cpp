#include "analyzer/trials/trial_compiler.h"

#include "analyzer/extract/predictor.h"
#include "analyzer/findings/assess.h"
#include "analyzer/findings/prediction_choice.h"
#include "analyzer/slicing/slice_steps.h"
#include "analyzer/support/error.h"
#include "analyzer/support/text.h"

#include <algorithm>

namespace culens {
namespace {

SourceFiles unchangedSources(const CompileContext& context, const Unit& unit) {
  SourceFiles files;
  for (const SourceFile& source : unit.facts->sources) {
    const fs::path file = context.root / source.file;
    std::string text = context.overlay->isFile(file) ? context.overlay->read(file) : "";
    if (digestOf(text) != source.text)
      throw Error("{} has changed since that run; run `culens analyze` again, and use the new run", source.file);
    files.try_emplace(source.file, source.file, std::move(text));
  }
  return files;
}

Invocation withDefinitions(Invocation invocation, const TrialChange& change) {
  for (const auto& [name, value] : change.definitions) {
    std::erase_if(invocation.options, [&](const NvccOption& option) {
      return option.name == "--define-macro" && !contains(option.value, ",") &&
             split(option.value, '=').front() == name;
    });
    // For nvcc, a plain comma starts another definition.
    const std::string definition = fmt::format("{}={}", name, replaceAll(value, ",", "\\,"));
    invocation.options.push_back({.name = "--define-macro", .value = definition, .words = {"-D" + definition}});
  }
  return invocation;
}

bool hasFiguresOf(const Kernel& trial, const Kernel& whole) {
  const auto figures = [](const Kernel& of) {
    return std::tuple(of.registers, of.stack_bytes, of.shared_bytes, of.spill_stores, of.spill_loads);
  };
  return figures(trial) == figures(beforeLink(whole)) &&
         (whole.unlinked_registers || trial.code_bytes == whole.code_bytes);
}

} // namespace

TrialCompiler::TrialCompiler(CompileContext& shared, Invocation invocation, const KernelResult& kernel,
                             std::string_view ptx, const Settings& configured)
    : context(shared), original(kernel), settings(configured), sources(unchangedSources(shared, *kernel.unit)),
      unchanged_(shared, std::move(invocation)),
      whole_{{kernel.kernel->name, kernel.kernel->family},
             kernel.kernel->arch,
             kernel.target().virtual_arch,
             KernelTies(ptx, kernel.target().linkage != Linkage::whole)},
      uses_slices_(whole_.ties.find(kernel.kernel->name) != nullptr) {
  const Plan& plan = unchanged_.plan;
  const auto target = std::ranges::find_if(plan.targets, [&](const PlannedTarget& planned) {
    return planned.ptxas && planned.arch == whole_.arch && planned.virtual_arch == whole_.virtual_arch;
  });
  if (target == plan.targets.end())
    throw Error("cannot take the compile of {} apart: {}", kernel.unit->name.display(),
                plan.not_understood.value_or(firstErrorText(plan.messages, "its targets have changed")));
  if (unchanged_.traits().compiles_slices)
    unchanged_.run(preprocessIndexOf(plan, *target));
}

CompiledTrial TrialCompiler::calibrate() {
  CompiledTrial trial = compile({});
  const auto& kernels = trial.assessment.kernels;
  uses_slices_ = trial.sliced && !kernels.empty() && hasFiguresOf(*kernels.front().kernel, *original.kernel);
  if (trial.sliced && !uses_slices_)
    trial = compile({});
  if (trial.assessment.kernels.empty()) {
    const Diagnostic* error = firstError(trial.facts().diagnostics);
    throw Error("{} no longer compiles: {}", original.unit->name.display(),
                error != nullptr ? error->message : "it lacks the kernel");
  }
  return trial;
}

CompiledTrial TrialCompiler::compile(const TrialChange& change) const {
  if (change.definitions.empty() && change.replacements.empty()) {
    Compilation twin = unchanged_.twin();
    for (std::size_t step = 0; step < twin.results.size(); ++step)
      if (unchanged_.results[step].status == Status::ok) {
        fs::copy_file(unchanged_.plan.steps[step].product.value_or(""),
                      twin.plan.steps[step].product.value_or(""));
        twin.results[step].status = Status::ok;
      }
    return compileIn(twin, change);
  }
  Overlay::Texts texts = context.overlay->texts();
  for (auto& [file, text] : withReplacements(sources, change.replacements))
    texts[resolvePath(file, context.root)] = std::make_shared<std::string>(std::move(text));
  CompileContext changed(nullptr, context.files, context.root, context.options, context.cancellation);
  changed.overlay = std::make_shared<Overlay>(std::move(texts));
  Compilation compilation(changed, withDefinitions(unchanged_.invocation, change));
  CompiledTrial trial = compileIn(compilation, change);
  if (!trial.assessment.kernels.empty())
    for (const auto& [span, replacement] : change.replacements)
      changed.overlay->requireOpened(resolvePath(span.file, context.root));
  return trial;
}

CompiledTrial TrialCompiler::compileIn(Compilation& compilation, const TrialChange& change) const {
  const auto run = std::make_shared<Run>(Run{.info = {.root = context.root}});
  run->units = {compileKernels(
      compilation, original.unit->name,
      {.narrow = change.narrow, .original = &whole_, .whole_unit = !uses_slices_, .edit = change.edit})};
  CompiledTrial trial{assess(run, settings)};
  std::erase_if(trial.assessment.kernels, [](const KernelResult& result) { return !result.occupancy; });
  if (trial.assessment.kernels.empty())
    return trial;
  const PlannedTarget& target = compilation.plan.targets.front();
  const auto product = [&](int step) { return compilation.plan.step(step).product.value_or(""); };
  trial.ptx = readFile(target.ptx.value_or(product(target.ptx_step)));
  trial.cubin = readFile(product(target.ptxas.value_or(0)));
  trial.sliced = trial.assessment.kernels.front().target().note == slice_not_checked;
  return trial;
}

KernelPrediction TrialCompiler::predict(const CompiledTrial& trial, const KernelResult& kernel,
                                        const LaunchInputs& inputs) const {
  if (const OptionalText reason = whyUnpredictable(kernel))
    throw Error("{}", *reason);
  Disassembler disassembler = disassemblerFor(invocation().compiler);
  disassembler.limits = context.limits();
  CubinCode code(trial.cubin, std::move(disassembler), FileNamer(context.root, context.root));
  const PredictionRequest request{kernel.kernel, inputs};
  KernelPrediction made = *predictKernels(code, {&request, 1}, userFilesOf(*original.unit)).front();
  if (made.failure)
    throw Error("{}", *made.failure);
  return made;
}

} // namespace culens

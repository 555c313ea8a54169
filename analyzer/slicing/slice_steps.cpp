#include "analyzer/slicing/slice_steps.h"

#include "analyzer/compile/unit_files.h"
#include "analyzer/formats/diagnostics.h"
#include "analyzer/formats/kernel_address.h"
#include "analyzer/support/error.h"
#include "analyzer/support/text.h"

#include <algorithm>
#include <span>

namespace culens {
namespace {

/// A kernel that pads the others' static shared memory as the unit's dynamic shared memory does.
std::string dynamicStandIn(std::int64_t alignment) {
  if (alignment == 0)
    return "";
  return fmt::format("__attribute__((global)) void culens_stand_in(char* out) {{\n"
                     "extern __attribute__((shared)) __attribute__((aligned({}))) char culens_dynamic[];\n"
                     "*out = *culens_dynamic; }}\n",
                     alignment);
}

/// cicc compiles the kernels of one namespace after those of another. Within each, a plain kernel comes where it
/// is defined, and an instantiation where it is first named. So if the first of these kernels is an instantiation,
/// it has to be named before the next plain kernel of its namespace, whose name this returns.
std::string nextPlainKernel(std::span<const SliceOrder::Member> kernels) {
  const auto scope_of = [](const ReadableName& name) { return name.family.substr(0, name.family.rfind(':') + 1); };
  const ReadableName& first = kernels.front().name;
  for (const SliceOrder::Member& later : kernels)
    if (isInstantiation(first) && !isInstantiation(later.name) && scope_of(later.name) == scope_of(first))
      return later.name.family.substr(scope_of(first).size());
  return "";
}

} // namespace

std::string firstErrorText(const std::string& log, const std::string& otherwise) {
  const std::vector<Diagnostic> messages = parseDiagnostics(log);
  const Diagnostic* error = firstError(messages);
  return error != nullptr ? error->message : otherwise;
}

int preprocessIndexOf(const Plan& plan, const PlannedTarget& target) {
  for (const int earlier : plan.step(target.ptx_step).after)
    if (plan.step(earlier).phase == Phase::preprocess && plan.step(target.ptx_step).phase == Phase::cicc)
      return earlier;
  throw Error("only a unit that nvcc compiles can be compiled kernel by kernel");
}

const PlannedStep& preprocessStepOf(const Plan& plan, const PlannedTarget& target) {
  return plan.step(preprocessIndexOf(plan, target));
}

std::function<bool(const std::string&)> toolkitFilesOf(const Compilation& compilation) {
  return [toolkit = ToolkitFolders(compilation.plan), directory = compilation.invocation.directory](
             const std::string& file) { return toolkit.hold(resolvePath(file, directory)); };
}

OptionalText SliceCompiler::run(int step, const std::vector<std::string>& more_arguments) {
  const StepResult& result = compilation_.runAgain(step, more_arguments, limits_);
  if (result.status != Status::ok)
    return firstErrorText(result.log, result.ending.empty() ? "it was stopped" : "the compiler " + result.ending);
  compiler_ms_ += result.sample.value_or(Sample()).wall_ms;
  return std::nullopt;
}

OptionalText SliceCompiler::runCicc(std::string_view text, bool warnings) {
  writeFile(preprocessStepOf(compilation_.plan, target_).product.value_or(""), text);
  const PlannedStep& cicc = compilation_.plan.step(target_.ptx_step);
  // cicc refuses an option that it is given twice.
  const bool adds_flag = !warnings && std::ranges::count(cicc.arguments, "-w") == 0;
  OptionalText error =
      run(target_.ptx_step, adds_flag ? std::vector<std::string>{"-w"} : std::vector<std::string>());
  noteTranslation();
  return error;
}

void SliceCompiler::noteTranslation() {
  if (target_.ptxas)
    compilation_.results[static_cast<std::size_t>(*target_.ptxas)] = {};
  ties_ = {};
  if (compilation_.result(target_.ptx_step).status == Status::ok && target_.makes_ptx)
    ties_ =
        KernelTies(readFile(compilation_.plan.step(target_.ptx_step).product.value_or("")), target_.relocatable);
}

bool SliceCompiler::adoptTranslation(const Compilation& twin) {
  const int step = target_.ptx_step;
  const bool succeeded = twin.result(step).status == Status::ok;
  if (succeeded)
    fs::copy_file(twin.plan.step(step).product.value_or(""), compilation_.plan.step(step).product.value_or(""),
                  fs::copy_options::overwrite_existing);
  compilation_.results[static_cast<std::size_t>(step)] = twin.result(step);
  noteTranslation();
  return succeeded;
}

OptionalText SliceCompiler::translateWhole(std::string_view text) { return runCicc(text, true); }

OptionalText SliceCompiler::translate(const Slicer& slicer, const SliceOrder& order) {
  // Without its parameters a kernel is still found when an edit changes them.
  for (const bool all_typed : {false, true}) {
    std::vector<KernelUse> uses;
    for (auto member = order.kernels.begin(); member != order.kernels.end(); ++member) {
      const OptionalText address =
          kernelAddress(member->name.full, all_typed || overloaded_.contains(member->name.family));
      if (!address)
        return fmt::format("a lambda or a local type is part of the name of {}", member->name.family);
      uses.push_back({*address, nextPlainKernel({member, order.kernels.end()})});
    }
    // What a slice leaves out would draw warnings, which the user's flags may turn into errors.
    OptionalText error = runCicc(slicer.slice(uses) + dynamicStandIn(order.dynamic_alignment), false);
    if (!error && all_typed)
      for (const SliceOrder::Member& member : order.kernels)
        overloaded_.insert(member.name.family);
    if (!error || all_typed || !contains(compilation_.result(target_.ptx_step).log, slice_file_name))
      return error;
  }
  return std::nullopt;
}

OptionalText SliceCompiler::translateTied(const Slicer& slicer, KernelTies& unit,
                                          const std::vector<ReadableName>& wanted) {
  constexpr int max_attempts = 3;
  for (int attempt = 0; attempt < max_attempts; ++attempt) {
    const SliceOrder order = unit.orderFor(wanted);
    if (OptionalText error = translate(slicer, order))
      return error;
    for (const TiedKernel& kernel : ties_.kernels())
      unit.learn(kernel);
    if (order.covers(unit.orderFor(wanted)))
      return unit.doubtAbout(ties_, wanted);
  }
  return "its ties to other kernels keep changing";
}

OptionalText SliceCompiler::assemble(const std::vector<ReadableName>& wanted) {
  if (!target_.ptxas)
    return std::nullopt;
  std::set<std::string> entries;
  if (!target_.relocatable && !wanted.empty()) {
    for (const SliceOrder::Member& member : ties_.orderFor(wanted).kernels)
      if (const TiedKernel* kernel = ties_.find(member.name.full); kernel != nullptr && !member.leads_only)
        entries.insert(kernel->symbol);
    // ptxas pads static shared memory only for the dynamic shared memory of the kernels that it compiles.
    if (!entries.empty() && ties_.dynamicAlignment() > 0)
      entries.insert(std::ranges::max_element(ties_.kernels(), {}, &TiedKernel::dynamic_alignment)->symbol);
  }
  std::vector<std::string> arguments;
  if (entries.size() < ties_.kernels().size())
    for (const std::string& symbol : entries)
      arguments.insert(arguments.end(), {"--entry", symbol});
  return run(*target_.ptxas, arguments);
}

} // namespace culens

#include "analyzer/slicing/slice_steps.h"

#include "analyzer/compile/unit_files.h"
#include "analyzer/formats/diagnostics.h"
#include "analyzer/formats/kernel_address.h"
#include "analyzer/support/error.h"
#include "analyzer/support/text.h"

#include <algorithm>

namespace culens {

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

OptionalText compileText(Compilation& compilation, const PlannedTarget& target, std::string_view text,
                         bool warnings, const ProcessLimits& limits) {
  writeFile(preprocessStepOf(compilation.plan, target).product.value_or(""), text);
  std::vector<int> steps{target.ptx_step};
  if (target.ptxas)
    compilation.results[static_cast<std::size_t>(steps.emplace_back(*target.ptxas))] = {};
  for (const int step : steps) {
    const StepResult& result = compilation.runAgain(
        step, step == target.ptx_step && !warnings ? std::vector<std::string>{"-w"} : std::vector<std::string>(),
        limits);
    if (result.status != Status::ok)
      return firstErrorText(result.log,
                            result.ending.empty() ? "it was stopped" : "the compiler " + result.ending);
  }
  return std::nullopt;
}

SliceOutcome compileSlice(Compilation& compilation, const PlannedTarget& target, const Slicer& slicer,
                          const SliceOrder& order, std::set<std::string>& overloaded,
                          const ProcessLimits& limits) {
  // Without its parameters a kernel is still found when an edit changes them.
  const auto attempt = [&](bool all_typed) -> SliceOutcome {
    std::vector<std::string> addresses;
    for (const ReadableName& kernel : order.kernels) {
      const OptionalText address = kernelAddress(kernel.full, all_typed || overloaded.contains(kernel.family));
      if (!address)
        return {.error = "a lambda or a local type is part of its name"};
      addresses.push_back(*address);
    }
    std::string text = slicer.slice(addresses) + standInsFor(order);
    // What a slice leaves out would draw warnings, which the user's flags may turn into errors.
    OptionalText error = compileText(compilation, target, text, false, limits);
    if (!error && target.makes_ptx)
      error = doubtAbout(readFile(compilation.plan.step(target.ptx_step).product.value_or("")), order,
                         target.relocatable);
    return {std::move(text), std::move(error)};
  };

  SliceOutcome outcome = attempt(false);
  const StepResult& cicc = compilation.result(target.ptx_step);
  if (outcome.text.empty() || cicc.status != Status::failed || !contains(cicc.log, slice_file_name))
    return outcome;
  outcome = attempt(true);
  if (!outcome.error)
    for (const ReadableName& kernel : order.kernels)
      overloaded.insert(kernel.family);
  return outcome;
}

} // namespace culens

#include "analyzer/analysis/macro_sweep.h"

#include "analyzer/analysis/kernel_analysis.h"
#include "analyzer/compile/run_each.h"
#include "analyzer/findings/assess.h"
#include "analyzer/findings/trials.h"
#include "analyzer/query/kernel_pattern.h"
#include "analyzer/support/error.h"
#include "analyzer/support/text.h"

#include <algorithm>
#include <cctype>

namespace culens {
namespace {

constexpr std::size_t max_combinations = 256;

using Definitions = std::vector<std::pair<std::string, std::string>>;

std::vector<Definitions> combinationsOf(const std::vector<MacroValues>& macros) {
  std::vector<Definitions> combinations{{}};
  for (const MacroValues& macro : macros) {
    if (combinations.size() * macro.values.size() > max_combinations)
      throw Error("these values make more than {} combinations; give fewer", max_combinations);
    std::vector<Definitions> longer;
    for (const Definitions& start : combinations)
      for (const std::string& value : macro.values)
        longer.emplace_back(start).emplace_back(macro.name, value);
    combinations = std::move(longer);
  }
  return combinations;
}

Invocation withDefinitions(Invocation invocation, const Definitions& definitions) {
  for (const auto& [name, value] : definitions) {
    std::erase_if(invocation.options, [&](const NvccOption& option) {
      return option.name == "--define-macro" && !contains(option.value, ",") &&
             split(option.value, '=').front() == name;
    });
    const std::string definition = fmt::format("{}={}", name, value);
    invocation.options.push_back({.name = "--define-macro", .value = definition, .words = {"-D" + definition}});
  }
  return invocation;
}

std::string withoutNumbers(std::string_view name) {
  std::string text(withoutParameters(name));
  std::erase_if(text, [](unsigned char character) { return std::isdigit(character) != 0; });
  return text;
}

/// Leaves the kernel itself or, where the macro is among its template arguments, what has taken its place.
void narrowToSuccessors(const KernelResult& original, std::vector<Kernel>& kernels) {
  const Kernel& old = *original.kernel;
  const auto prefer = [&](const auto& test) {
    const bool any = std::ranges::any_of(kernels, test);
    if (any)
      std::erase_if(kernels, std::not_fn(test));
    return any;
  };
  std::erase_if(kernels, [&](const Kernel& kernel) { return kernel.family != old.family; });
  if (prefer([&](const Kernel& kernel) { return kernel.name == old.name; }))
    return;
  prefer([&](const Kernel& kernel) { return withoutNumbers(kernel.name) == withoutNumbers(old.name); });
  prefer([&](const Kernel& kernel) {
    return std::ranges::count(original.unit->facts->kernels, kernel.name, &Kernel::name) == 0;
  });
}

/// A definition in a file wins over one on the command line, with no more than a warning.
void requireNotRedefined(const UnitFacts& facts, const Definitions& definitions) {
  for (const Diagnostic& message : facts.diagnostics)
    for (const auto& [name, value] : definitions)
      if (message.file && message.line &&
          (contains(message.message, '"' + name + "\" redefined") ||
           contains(message.message, "'" + name + "' redefined") ||
           contains(message.message, "'" + name + "' macro redefined")))
        throw Error("{}:{} defines {} whatever the command says; put that line under `#ifndef {}`", *message.file,
                    *message.line, name, name);
}

class MacroSweep {
public:
  MacroSweep(CompileContext& context, const Recipe& recipe, const KernelResult& original,
             const TuneRequest& request)
      : context_(context), original_(original), request_(request),
        invocation_(makeInvocation(recipe.command, {recipe.archs})) {}

  /// Also tells the digest of the PTX.
  [[nodiscard]] std::vector<Trial> compile(const Definitions& definitions, OptionalText& ptx) {
    KernelWish wish{.narrow = [&](std::vector<Kernel>& kernels) { narrowToSuccessors(original_, kernels); },
                    .arch = original_.kernel->arch};
    const auto run = std::make_shared<Run>();
    run->units = {compileKernels(context_, original_.unit->name, withDefinitions(invocation_, definitions), wish)};
    const UnitFacts& facts = *run->units.front().facts;
    requireNotRedefined(facts, definitions);

    std::vector<Trial> trials;
    for (const KernelResult& result : assess(run, {}).kernels)
      if (result.occupancy && result.target().virtual_arch == original_.target().virtual_arch) {
        trials.push_back(trialOf(result, launchFor(*result.occupancy)));
        provisional_ = result.kernel->provisional;
        if (withoutParameters(result.kernel->name) != withoutParameters(original_.kernel->name))
          trials.back().instantiation = withoutParameters(result.kernel->name);
        ptx = result.target().ptx;
      }
    if (trials.empty()) {
      const Diagnostic* error = firstError(facts.diagnostics);
      trials.push_back({.error = error != nullptr ? error->message : "the kernel is not compiled"});
    }
    std::vector<std::string> flags;
    for (const auto& [name, value] : definitions)
      flags.push_back(fmt::format("-D{}={}", name, value));
    for (Trial& trial : trials)
      trial.definitions = quoteCommand(flags);
    return trials;
  }

  [[nodiscard]] bool isProvisional() const { return provisional_; }

private:
  /// What the new source says; where it says nothing, what the settings or the request did.
  [[nodiscard]] Occupancy launchFor(Occupancy launch) const {
    const Occupancy& old = *original_.occupancy;
    if (launch.block_source == LaunchSource::assumed ||
        (launch.block_source != LaunchSource::launch && old.block_source == LaunchSource::config))
      std::tie(launch.block, launch.block_source) = std::pair(old.block, old.block_source);
    if (launch.dynamic_shared_source == LaunchSource::assumed && old.dynamic_shared_source == LaunchSource::config)
      std::tie(launch.dynamic_shared, launch.dynamic_shared_source) =
          std::pair(old.dynamic_shared, LaunchSource::config);
    if (request_.block)
      std::tie(launch.block, launch.block_source) = std::pair(*request_.block, LaunchSource::config);
    return launch;
  }

  CompileContext& context_;
  const KernelResult& original_;
  const TuneRequest& request_;
  Invocation invocation_;
  std::atomic<bool> provisional_ = false;
};

} // namespace

void sweepMacros(CompileContext& context, const Recipe& recipe, const KernelResult& result,
                 const TuneRequest& request, const ProgressListener& on_progress, Tuning& tuning) {
  const std::vector<Definitions> combinations = combinationsOf(request.macros);
  MacroSweep sweep(context, recipe, result, request);
  std::vector<std::vector<Trial>> trials(combinations.size());
  std::vector<OptionalText> ptx(combinations.size());
  runEach(combinations.size(), result.kernel->family, capacityFor(request.jobs, std::nullopt), on_progress,
          [&](std::size_t index) { trials[index] = sweep.compile(combinations[index], ptx[index]); });
  for (const std::vector<Trial>& some : trials)
    tuning.trials.insert(tuning.trials.end(), some.begin(), some.end());
  tuning.provisional = tuning.provisional || sweep.isProvisional();
  if (ptx.size() > 1 && ptx.front() && std::ranges::count(ptx, ptx.front()) == std::ssize(ptx))
    tuning.note = "All these values give the same PTX. Is the macro spelled as in the source?";
}

} // namespace culens

#pragma once

// Gives a target's own cicc and ptxas a slice in place of the unit.

#include "analyzer/compile/compilation.h"
#include "analyzer/slicer/slicer.h"
#include "analyzer/slicing/kernel_ties.h"

namespace culens {

/// The step that makes what the target's cicc reads.
[[nodiscard]] int preprocessIndexOf(const Plan& plan, const PlannedTarget& target);
[[nodiscard]] const PlannedStep& preprocessStepOf(const Plan& plan, const PlannedTarget& target);

/// Tells a slicer the toolkit's headers.
[[nodiscard]] std::function<bool(const std::string&)> toolkitFilesOf(const Compilation& compilation);

[[nodiscard]] std::string firstErrorText(const std::string& log, const std::string& otherwise);

/// Runs one target's steps on other texts than the unit's. Their results and files stay in the compilation. The
/// functions that return a text return the reason why they failed.
class SliceCompiler {
public:
  /// `overloaded` learns the kernels that can only be named with their parameters.
  SliceCompiler(Compilation& compilation, const PlannedTarget& target, std::set<std::string>& overloaded,
                const ProcessLimits& limits)
      : compilation_(compilation), target_(target), overloaded_(overloaded), limits_(limits) {}

  /// Runs cicc on a slice with the kernels of the order.
  OptionalText translate(const Slicer& slicer, const SliceOrder& order);
  /// Runs cicc on a slice that gives the wanted kernels the code that they have in a unit with these ties. An edit
  /// may have changed the ties, so they learn from the slice, and it is made again if it lacks a kernel.
  OptionalText translateTied(const Slicer& slicer, KernelTies& unit, const std::vector<ReadableName>& wanted);
  /// Runs cicc on the whole preprocessed unit. Only this gives warnings.
  OptionalText translateWhole(std::string_view text);
  /// Runs cicc on the host code that instantiates kernels. `ties` then lists them, with nothing in their bodies.
  OptionalText translateLaunchers(const Slicer& slicer) { return runCicc(slicer.sliceOfLaunchers(), false); }
  /// Takes what cicc made of the whole unit in a twin of the compilation. False if it failed there.
  bool adoptTranslation(const Compilation& twin);

  /// Runs ptxas, if the target has one, on what the wanted kernels need of the last PTX. With none, on all of it.
  OptionalText assemble(const std::vector<ReadableName>& wanted);

  /// Those within the last PTX.
  [[nodiscard]] const KernelTies& ties() const { return ties_; }
  /// The time spent in cicc and ptxas so far.
  [[nodiscard]] double compilerMs() const { return compiler_ms_; }

private:
  OptionalText run(int step, const std::vector<std::string>& more_arguments);
  OptionalText runCicc(std::string_view text, bool warnings);
  void noteTranslation();

  Compilation& compilation_;
  const PlannedTarget& target_;
  std::set<std::string>& overloaded_;
  ProcessLimits limits_;
  KernelTies ties_;
  double compiler_ms_ = 0;
};

} // namespace culens

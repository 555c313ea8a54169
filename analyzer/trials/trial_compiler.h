#pragma once

// Compiles one kernel again with some change. The user's files are never written to.

#include "analyzer/model/kernel_prediction.h"
#include "analyzer/model/settings.h"
#include "analyzer/trials/kernel_compile.h"
#include "analyzer/trials/source_text.h"

namespace culens {

struct TrialChange {
  std::vector<std::pair<std::string, std::string>> definitions; ///< Macros for the command line.
  std::map<SourceSpan, std::string> replacements;               ///< In the compiler's `sources`.
  /// These two are as in a `KernelWish`.
  std::function<void(std::vector<Kernel>&)> narrow;
  std::function<std::string(std::string_view)> edit;
};

struct CompiledTrial {
  Assessment assessment; ///< Of one unit, with the wanted kernels. It has none if they did not compile.
  std::string ptx;
  std::string cubin;
  bool sliced = false;

  [[nodiscard]] const UnitFacts& facts() const { return *assessment.run->units.front().facts; }
};

/// Several threads may compile with it at once.
class TrialCompiler {
public:
  /// `ptx` is that of the module that the kernel was compiled in, and tells its ties. Without it, every trial
  /// compiles the whole unit. Throws if a source file is no longer what the kernel was compiled from.
  TrialCompiler(CompileContext& context, Invocation invocation, const KernelResult& original, std::string_view ptx,
                const Settings& settings);

  /// Compiles the kernel as it is, in the way that the trials will be. A slice stands in for the unit only if it
  /// gives the figures that the unit gave. Throws if the kernel does not compile.
  CompiledTrial calibrate();
  [[nodiscard]] CompiledTrial compile(const TrialChange& change) const;
  /// Throws if that cannot be done, as without nvdisasm.
  [[nodiscard]] KernelPrediction predict(const CompiledTrial& trial, const KernelResult& kernel,
                                         const LaunchInputs& inputs) const;

  [[nodiscard]] const Invocation& invocation() const { return unchanged_.invocation; }

  CompileContext& context;
  const KernelResult& original;
  const Settings& settings;
  const SourceFiles sources;

private:
  [[nodiscard]] CompiledTrial compileIn(Compilation& compilation, const TrialChange& change) const;

  Compilation unchanged_; ///< Has the preprocessed text, which trials that change no source share.
  KernelWish::Original whole_;
  bool uses_slices_;
};

} // namespace culens

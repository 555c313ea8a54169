#pragma once

#include "analyzer/trials/trial_compiler.h"
#include "analyzer/trials/tuner.h"

namespace culens {

/// Turns a compiled kernel into a row of a tuning: its figures, and its occupancy and bound at its own launch.
/// Several threads may use it at once.
class TrialJudge {
public:
  /// Throws if the request's launch cannot be used for this kernel.
  TrialJudge(const TrialCompiler& compiler, const TuneRequest& request);

  /// The names that an expression can use beside the swept ones, with their values.
  [[nodiscard]] const NamedValues& fixedValues() const { return fixed_; }
  /// The kernel as it is. A part of the request's launch that needs a value which is not given stays the source's.
  [[nodiscard]] Trial judgeUnchanged(const CompiledTrial& compiled, const NamedValues& values);
  [[nodiscard]] Trial judge(const CompiledTrial& compiled, const KernelResult& kernel, const NamedValues& values);
  /// The row of a variant that has no kernel.
  [[nodiscard]] static Trial failure(const CompiledTrial& compiled);

  /// Why some trial has no bound.
  [[nodiscard]] OptionalText predictionProblem() const;

private:
  [[nodiscard]] Trial judgeAt(const CompiledTrial& compiled, const KernelResult& kernel,
                              const LaunchRequest& request, const NamedValues& values);

  const TrialCompiler& compiler_;
  const TuneRequest& request_;
  NamedValues fixed_;
  mutable std::mutex mutex_;
  OptionalText prediction_problem_;
};

} // namespace culens

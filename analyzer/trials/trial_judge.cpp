#include "analyzer/trials/trial_judge.h"

#include "analyzer/findings/launch_inputs.h"
#include "analyzer/findings/prediction_choice.h"
#include "analyzer/findings/trials.h"
#include "analyzer/occupancy/architectures.h"
#include "analyzer/support/error.h"
#include "analyzer/support/text.h"
#include "analyzer/trials/source_settings.h"

#include <algorithm>

namespace culens {
namespace {

Extent evaluateExtent(const std::vector<Expression>& parts, const NamedValues& values, std::int64_t most) {
  Extent extent{1, 1, 1};
  for (std::size_t index = 0; index < parts.size(); ++index) {
    extent.at(index) = evaluateWith(parts[index], values);
    if (extent.at(index) < 1 || extent.at(index) > most)
      throw Error("'{}' is {}, but has to be from 1 to {}", parts[index].text(), extent.at(index), most);
  }
  return extent;
}

std::int64_t volumeOf(const Extent& extent) { return extent[0] * extent[1] * extent[2]; }

/// What a launch writes stays the same under any tiling, while what it reads depends on the reuse. Only where it
/// writes less than a byte for each thread, as a reduction does, is its input the better measure.
std::int64_t problemBytesOf(const Prediction& prediction) {
  constexpr std::int64_t sector_bytes = 32;
  std::int64_t read = 0;
  std::int64_t written = 0;
  for (const Access& access : prediction.accesses)
    if (access.space == MemorySpace::global)
      (access.kind == AccessKind::load ? read : written) +=
          access.ideal ? *access.ideal * sector_bytes : access.requests * warp_size * access.width;
  return written / volumeOf(prediction.block) >= volumeOf(prediction.grid) ? written : read;
}

void setArguments(LaunchInputs& inputs, const NamedValues& arguments) {
  for (const auto& [name, value] : arguments)
    if (const OptionalText problem = setArgument(inputs, name, value))
      throw Error("--arg: {}", *problem);
}

} // namespace

TrialJudge::TrialJudge(const TrialCompiler& compiler, const TuneRequest& request)
    : compiler_(compiler), request_(request),
      fixed_(KernelSettings(compiler.sources, compiler.original).templateArguments()) {
  LaunchInputs inputs = launchInputsOf(compiler.original, compiler.settings);
  setArguments(inputs, request.launch.arguments);
  for (const KernelArgument& argument : inputs.arguments)
    if (argument.value && argument.kind == ValueKind::integer)
      fixed_.emplace(argument.name, argumentText(argument));
}

OptionalText TrialJudge::predictionProblem() const {
  const std::scoped_lock lock(mutex_);
  return prediction_problem_;
}

Trial TrialJudge::failure(const CompiledTrial& compiled) {
  const Diagnostic* error = firstError(compiled.facts().diagnostics);
  if (error == nullptr)
    return {.error = "the unit then has no such kernel"};
  return {.error = error->message, .error_file = error->file, .error_line = error->line};
}

Trial TrialJudge::judgeUnchanged(const CompiledTrial& compiled, const NamedValues& values) {
  const auto lacks_value = [&](const Expression& part) {
    return std::ranges::any_of(part.names(), [&](const std::string& name) { return !values.contains(name); });
  };
  LaunchRequest request = request_.launch;
  for (std::vector<Expression>* parts : {&request.block, &request.grid})
    if (std::ranges::any_of(*parts, lacks_value))
      parts->clear();
  if (request.dynamic_shared && lacks_value(*request.dynamic_shared))
    request.dynamic_shared.reset();
  return judgeAt(compiled, compiled.assessment.kernels.front(), request, values);
}

Trial TrialJudge::judge(const CompiledTrial& compiled, const KernelResult& kernel, const NamedValues& values) {
  try {
    return judgeAt(compiled, kernel, request_.launch, values);
  } catch (const Error& failure) {
    return {.error = failure.what()};
  }
}

Trial TrialJudge::judgeAt(const CompiledTrial& compiled, const KernelResult& kernel, const LaunchRequest& request,
                          const NamedValues& values) {
  // Without a launch of its own, as when that is in another unit, the trial has the original's.
  const KernelResult& launched = kernel.launches.empty() ? compiler_.original : kernel;
  Occupancy launch = launched.occupancy.value_or(Occupancy());
  LaunchInputs inputs = launchInputsOf(launched, compiler_.settings);
  setArguments(inputs, request.arguments);
  if (!request.block.empty()) {
    const Extent block = evaluateExtent(request.block, values, max_threads_per_block);
    // One number leaves a block of that many threads its shape.
    if (request.block.size() > 1 || !inputs.block || volumeOf(*inputs.block) != block[0])
      inputs.replaceBlock(block);
    std::tie(launch.block, launch.block_source) = std::pair(volumeOf(block), LaunchSource::config);
  }
  if (!request.grid.empty())
    inputs.grid = evaluateExtent(request.grid, values, INT32_MAX);
  if (request.dynamic_shared) {
    inputs.dynamic_shared = std::clamp<std::int64_t>(evaluateWith(*request.dynamic_shared, values), 0, INT32_MAX);
    std::tie(launch.dynamic_shared, launch.dynamic_shared_source) =
        std::pair(*inputs.dynamic_shared, LaunchSource::config);
  }

  Trial trial = trialOf(kernel, launch);
  trial.block = inputs.block;
  trial.grid = inputs.grid;
  const std::int64_t blocks_per_sm = trial.occupancy.value_or(Occupancy()).blocks_per_sm;
  if (!request_.predicts || blocks_per_sm == 0)
    return trial;
  try {
    const KernelPrediction made = compiler_.predict(compiled, kernel, inputs);
    KernelResult predicted = kernel;
    attachPrediction(predicted, made, request_.gpu.value_or(""));
    trial.block = predicted.prediction->block;
    trial.grid = predicted.prediction->grid;
    trial.assumptions = predicted.prediction->assumptions;
    trial.problem_bytes = problemBytesOf(*predicted.prediction);
    trial.bound = *predicted.bound;
  } catch (const Error& failure) {
    const std::scoped_lock lock(mutex_);
    prediction_problem_ = failure.what();
  }
  return trial;
}

} // namespace culens

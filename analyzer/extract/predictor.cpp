#include "analyzer/extract/predictor.h"

#include "analyzer/model/arch.h"
#include "analyzer/predict/predict.h"
#include "analyzer/toolchain/driver.h"

#include <algorithm>

namespace culens {
namespace {

constexpr int literal_bank = 2;

predict::KernelFacts kernelFactsOf(const Kernel& kernel, const KernelImages& images) {
  predict::KernelFacts facts{.sm = archNumber(kernel.arch),
                             .parameter_base = images.at(kernel.mangled).parameter_base,
                             .static_shared = kernel.shared_bytes.value_or(0),
                             .max_threads = kernel.max_threads};
  if (kernel.required_threads)
    facts.required_threads = {*kernel.required_threads, 1, 1};
  for (const std::string_view section : sectionsReachedFrom(images, kernel.mangled)) {
    const std::map<int, std::string_view>& banks = images.at(section).constant_banks;
    facts.constant_banks.emplace_back(banks.contains(literal_bank) ? banks.at(literal_bank) : "");
  }
  return facts;
}

/// How often each loop's own loads and stores run, by the address of its first instruction. -1 if it has none.
std::map<std::int64_t, std::int64_t> iterationsOfLoops(const sass::Code& code, const Prediction& prediction) {
  std::map<std::pair<std::string_view, std::int64_t>, std::int64_t> requests;
  for (const InstructionCost& cost : prediction.instructions)
    requests[{cost.function, cost.address}] += cost.requests;
  std::map<std::int64_t, std::int64_t> iterations;
  for (const sass::Block& block : code.blocks) {
    if (block.loop == sass::none)
      continue;
    const sass::Instruction& first = code.instructions[code.blocks[code.loops[block.loop].header].first];
    std::int64_t& most = iterations.try_emplace(first.address, -1).first->second;
    for (int index = block.first; index < block.end; ++index)
      if (const sass::Instruction& instruction = code.instructions[index];
          instruction.category == sass::Category::global_memory ||
          instruction.category == sass::Category::shared_memory)
        most = std::max(most, requests[{code.functions[instruction.function].name, instruction.address}]);
  }
  return iterations;
}

/// The loop whose own instructions run most. One that touches no memory is taken to run as often as any access.
std::optional<LoopSummary> hotLoopOf(const sass::Code& code, const Prediction& prediction,
                                     const LineFolding& folding) {
  const std::map<std::int64_t, std::int64_t> iterations = iterationsOfLoops(code, prediction);
  std::int64_t most_requests = 1;
  for (const InstructionCost& cost : prediction.instructions)
    most_requests = std::max(most_requests, cost.requests);
  const auto work_of = [&](const LoopSummary& loop) {
    const std::int64_t counted = iterations.at(loop.address);
    return static_cast<double>(counted >= 0 ? counted : loop.innermost ? most_requests : 1) * loop.instructions;
  };
  std::vector<LoopSummary> loops = summarizeLoops(code, folding);
  const auto hot = std::ranges::max_element(loops, {}, work_of);
  return hot == loops.end() || work_of(*hot) == 0 ? std::nullopt : std::optional(std::move(*hot));
}

/// PTX that has no line information is its own source.
void placeAtPtxLines(sass::Code& code, const Kernel& kernel) {
  if (code.origins.size() > 1 || !isPtxFile(kernel.file.value_or("")))
    return;
  for (sass::Instruction& instruction : code.instructions)
    if (instruction.ptx_line > 0) {
      instruction.origin = static_cast<int>(code.origins.size());
      code.origins.push_back({{kernel.file.value_or(""), instruction.ptx_line}});
    }
}

Prediction predictOne(sass::Code code, const PredictionRequest& request, const KernelImages& images,
                      const IsUserFile& is_user_file, bool unfold) {
  const Kernel& kernel = *request.kernel;
  placeAtPtxLines(code, kernel);
  completeOrigins(code, request.ptx);
  const LineFolding folding(kernel, is_user_file, unfold);
  for (std::vector<SourceLine>& origin : code.origins)
    if (const SourceLine* line = folding.lineOf(origin))
      origin = {*line};
  LaunchInputs inputs = request.inputs;
  if (inputs.arguments.empty())
    inputs.arguments = numberedArguments(images.at(kernel.mangled), kernel.name);
  Prediction prediction = predict::predictLaunch(code, kernelFactsOf(kernel, images), inputs, is_user_file);
  prediction.hot_loop = hotLoopOf(code, prediction, folding);
  return prediction;
}

} // namespace

KernelPredictions predictKernels(CubinCode& code, std::span<const PredictionRequest> requests,
                                 const IsUserFile& is_user_file, bool unfold) {
  std::vector<std::string_view> symbols;
  symbols.reserve(requests.size());
  for (const PredictionRequest& request : requests)
    symbols.emplace_back(request.kernel->mangled);
  KernelPredictions predictions;
  code.forEach(symbols, [&](std::size_t index, sass::Code listed) {
    const PredictionRequest& request = requests[index];
    KernelPrediction made{request.kernel->id, request.kernel->target, predict::version, request.inputs};
    if (listed.instructions.empty())
      made.failure = "the cubin has no code for it";
    else
      made.prediction = predictOne(std::move(listed), request, code.images(), is_user_file, unfold);
    predictions.push_back(std::make_shared<const KernelPrediction>(std::move(made)));
  });
  return predictions;
}

} // namespace culens

#include "analyzer/stored/predicting.h"

#include "analyzer/compile/run_each.h"
#include "analyzer/extract/binary_reader.h"
#include "analyzer/findings/access_costs.h"
#include "analyzer/findings/assess.h"
#include "analyzer/findings/launch_choice.h"
#include "analyzer/findings/launch_inputs.h"
#include "analyzer/findings/prediction_choice.h"
#include "analyzer/predict/predict.h"
#include "analyzer/store/prediction_bytes.h"
#include "analyzer/store/run_predictions.h"
#include "analyzer/support/error.h"

#include <algorithm>

namespace culens {
namespace {

constexpr const char* cached_output = "predictions";
constexpr std::int64_t memory_for_a_listing = 256 << 20;

/// What is wanted of one cubin, which takes one start of nvdisasm.
struct CubinBatch {
  const Unit* unit = nullptr;
  const Target* target = nullptr;
  std::vector<PredictionRequest> requests;
  std::vector<std::size_t> positions; ///< In the caller's list.
};

/// Before the link, the addresses of shared variables are missing from the code.
const OptionalText& finalCubinOf(const Target& target) {
  return target.linked_cubin ? target.linked_cubin : target.cubin;
}

/// An inspection stores no code unless it is asked to, and then the file itself has it.
std::string loadCubin(Store& store, const Run& run, const Unit& unit, const Target& target) {
  const OptionalText& digest = finalCubinOf(target);
  return digest ? store.loadBlob(*digest) : rereadCubin(fs::path(run.info.root) / unit.name.file, unit, target);
}

KernelPredictions withoutOutcomes(const CubinBatch& batch, const OptionalText& failure) {
  KernelPredictions predictions;
  for (const PredictionRequest& request : batch.requests)
    predictions.push_back(std::make_shared<const KernelPrediction>(KernelPrediction{
        request.kernel->id, request.kernel->target, predict::version, request.inputs, std::nullopt, failure}));
  return predictions;
}

Digest cacheKeyOf(const CubinBatch& batch, const Digest& cubin, const Run& run, bool unfold) {
  KeyBuilder key;
  key.add("predictions", encodePredictions(withoutOutcomes(batch, std::nullopt)));
  key.add("cubin", cubin).add("root", run.info.root).add("lines", unfold ? "innermost" : "user's");
  for (const SourceFile& source : batch.unit->facts->sources)
    key.add("user's file", source.file);
  for (const PredictionRequest& request : batch.requests)
    if (const Kernel& kernel = *request.kernel; kernel.use_file)
      key.add("used at", fmt::format("{}:{}", *kernel.use_file, kernel.use_line.value_or(0)));
  return key.finish();
}

void addPtxOfPythonKernels(Store& store, const Run& run, CubinBatch& batch) {
  for (PredictionRequest& request : batch.requests) {
    if (!batch.target->ptx || !isPythonKernel(*request.kernel))
      continue;
    const std::string text = store.loadBlob(*batch.target->ptx);
    PtxModule module = parsePtxModule(text);
    FileNamer(run.info.root, run.info.root).rename(module);
    if (const PtxFunction* function = module.find(request.kernel->mangled))
      request.ptx = listPtx(module, *function);
  }
}

KernelPredictions predictBatch(Store& store, const Run& run, CubinBatch& batch, const PredictingOptions& options) {
  const OptionalText& digest = finalCubinOf(*batch.target);
  const Digest key = cacheKeyOf(batch, digest.value_or(""), run, options.unfold);
  if (const auto cached = digest && options.use_cache ? store.cachedStep(key) : std::nullopt)
    return decodePredictions(store.loadBlob(cached->outputs.at(cached_output)));
  KernelPredictions predictions;
  try {
    Disassembler disassembler = disassemblerFor(batch.unit->facts->outcome.compiler);
    disassembler.limits = options.limits;
    disassembler.listings = options.listings;
    CubinCode code(loadCubin(store, run, *batch.unit, *batch.target), disassembler,
                   FileNamer(run.info.root, run.info.root));
    addPtxOfPythonKernels(store, run, batch);
    predictions = predictKernels(code, batch.requests, userFilesOf(*batch.unit), options.unfold);
  } catch (const Error& failure) {
    return withoutOutcomes(batch, failure.what());
  }
  if (digest && options.fill_cache && isWritable(store)) {
    const Blob blob = packBlob(encodePredictions(predictions));
    store.recordUnit({.steps = {{key, blob.digest, blob.size, {{cached_output, blob.digest}}}}, .blobs = {blob}});
  }
  return predictions;
}

std::shared_ptr<const KernelPrediction> madeAlready(const WantedPrediction& wanted) {
  const Kernel& kernel = *wanted.result->kernel;
  for (const auto& made : wanted.result->unit->predictions)
    if (made->kernel == kernel.id && made->target == kernel.target && made->version == predict::version &&
        made->prediction && made->inputs == wanted.inputs)
      return made;
  return nullptr;
}

std::vector<WantedPrediction> wantedBy(Assessment& assessment, const Settings& settings) {
  const OptInLookup opt_ins_of = findOptIns(*assessment.run);
  std::vector<WantedPrediction> wanted;
  for (auto first = assessment.kernels.begin(); first != assessment.kernels.end();) {
    const auto end = std::find_if(first, assessment.kernels.end(),
                                  [&](const KernelResult& result) { return result.unit != first->unit; });
    for (const KernelResult* chosen : kernelsToPredict({first, end}, settings.predictions)) {
      KernelResult& result = first[chosen - &*first];
      result.occupancy = chooseOccupancy(result, opt_ins_of(result), settings);
      wanted.push_back({&result, launchInputsOf(result, settings)});
    }
    first = end;
  }
  return wanted;
}

} // namespace

KernelPredictions predictStored(Store& store, const Run& run, const std::vector<WantedPrediction>& wanted,
                                const PredictingOptions& options) {
  KernelPredictions predictions(wanted.size());
  std::vector<CubinBatch> batches;
  std::map<std::pair<const Unit*, int>, std::size_t> batch_of;
  for (std::size_t position = 0; position < wanted.size(); ++position) {
    const KernelResult& result = *wanted[position].result;
    predictions[position] = options.unfold ? nullptr : madeAlready(wanted[position]);
    if (predictions[position])
      continue;
    const auto [entry, is_new] = batch_of.try_emplace({result.unit, result.kernel->target}, batches.size());
    if (is_new)
      batches.push_back({result.unit, &result.target()});
    batches[entry->second].requests.push_back({result.kernel, wanted[position].inputs});
    batches[entry->second].positions.push_back(position);
  }
  const auto predict_batch = [&](std::size_t index) {
    const Cancellation* cancellation = options.limits.cancellation;
    const KernelPredictions made = cancellation != nullptr && cancellation->requested()
                                       ? withoutOutcomes(batches[index], "it was interrupted")
                                       : predictBatch(store, run, batches[index], options);
    for (std::size_t next = 0; const std::size_t position : batches[index].positions)
      predictions[position] = made.at(next++);
  };
  if (!batches.empty())
    runEach(batches.size(), "predicting", options.capacity, options.on_progress, predict_batch,
            memory_for_a_listing);
  return predictions;
}

void addNumberedArguments(Store& store, const Run& run, std::vector<WantedPrediction>& wanted) {
  const Target* loaded = nullptr;
  std::string cubin;
  KernelImages images;
  for (auto& [result, inputs] : wanted) {
    if (!inputs.arguments.empty())
      continue;
    if (std::exchange(loaded, &result->target()) != &result->target()) {
      cubin = loadCubin(store, run, *result->unit, *loaded);
      images = readKernelImages(cubin);
    }
    inputs.arguments = numberedArguments(images[result->kernel->mangled], result->kernel->name);
  }
}

void predictRun(Store& store, CompileContext& context, std::int64_t run, const Settings& settings,
                Capacity capacity, const ProgressListener& on_progress) {
  if (settings.predictions == PredictionScope::none || context.options.figures_only)
    return;
  const Digest key = predictionKeyOf(store, run, std::to_string(predict::version));
  if (context.options.use_cache && inheritPredictions(store, run, key))
    return;
  Assessment assessment = collectKernels(std::make_shared<const Run>(store.loadRun(run)));
  const std::vector<WantedPrediction> wanted = wantedBy(assessment, settings);
  const KernelPredictions made =
      predictStored(store, *assessment.run, wanted,
                    {capacity, context.options.use_cache, true, context.limits(), &context.listings, on_progress});
  if (context.cancellation.requested())
    return;
  std::map<UnitName, KernelPredictions> by_unit;
  for (std::size_t position = 0; position < wanted.size(); ++position)
    by_unit[wanted[position].result->unit->name].push_back(made[position]);
  const bool failed = std::ranges::any_of(made, [](const auto& one) { return one->failure.has_value(); });
  savePredictions(store, run, by_unit, failed ? std::nullopt : OptionalText(key));
}

} // namespace culens

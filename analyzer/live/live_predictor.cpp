#include "analyzer/live/live_predictor.h"

#include "analyzer/extract/predictor.h"
#include "analyzer/findings/launch_inputs.h"
#include "analyzer/findings/prediction_choice.h"
#include "analyzer/live/line_mover.h"
#include "analyzer/trials/conflict_fixes.h"

#include <algorithm>

namespace culens {
namespace {

/// Each takes a few compiles, after every compile of the whole unit.
constexpr std::size_t max_kernels_padded = 4;

Freshness freshnessIn(const LiveResult& result, const KernelResult& kernel) {
  return result.freshness.at(static_cast<std::size_t>(&kernel - result.assessment.kernels.data()));
}

const LivePiece& pieceOf(const LiveResult& result, const KernelResult& kernel) {
  return *result.pieces.at(static_cast<std::size_t>(kernel.kernel->target));
}

Digest cubinOf(const LiveResult& result, const KernelResult& kernel) {
  const PreviewDetail* preview = result.previewOf(*kernel.kernel);
  const Target& target = kernel.target();
  return preview != nullptr ? preview->code.digest : target.linked_cubin.value_or(target.cubin.value_or(""));
}

std::shared_ptr<const LiveResult> onLinesOf(const LiveResult& result, const Overlay::Texts& buffers) {
  LiveResult moved{.setting = result.setting,
                   .freshness = result.freshness,
                   .sources = result.sources,
                   .pieces = result.pieces,
                   .previews = result.previews,
                   .replaced = result.replaced};
  for (auto& [name, text] : moved.sources)
    if (const auto open = buffers.find(result.setting->root / name);
        open != buffers.end() && !sameSource(*open->second, *text))
      text = open->second;
  Unit unit{.name = result.unit().name, .facts = movedFacts(result, moved.sources)};
  return assessLive(std::move(moved), result.assessment.run->info, std::move(unit));
}

/// Those that an analysis would predict, the one in view, and one of each template that was previewed.
std::set<const Kernel*> chosenKernels(const LiveResult& result, const PreviewFocus& focus) {
  const PredictionScope scope = result.setting->settings.predictions;
  std::vector<KernelResult> own;
  for (const KernelResult& kernel : result.assessment.kernels)
    if (scope != PredictionScope::none && kernel.unit == &result.unit() && !whyUnpredictable(kernel))
      own.push_back(kernel);
  if (own.empty())
    return {};
  // The architecture that is previewed first.
  const int target = std::ranges::min(own, {}, [&](const KernelResult& kernel) {
                       return std::pair(kernel.kernel->arch != focus.arch, kernel.kernel->target);
                     }).kernel->target;
  std::erase_if(own, [&](const KernelResult& kernel) { return kernel.kernel->target != target; });

  std::set<const Kernel*> chosen;
  for (const KernelResult* kernel : kernelsToPredict(own, scope))
    chosen.insert(kernel->kernel);
  std::set<std::string_view> previewed;
  for (const KernelResult& kernel : own)
    if (kernel.kernel->id == focus.kernel ||
        (result.previewOf(*kernel.kernel) != nullptr && previewed.insert(kernel.kernel->family).second))
      chosen.insert(kernel.kernel);
  return chosen;
}

std::shared_ptr<const KernelPrediction> placed(KernelPrediction made, const LineMover& move, const Kernel& kernel,
                                               const PreviewDetail* preview) {
  made.target = kernel.target;
  if (made.prediction) {
    if (std::optional<LoopSummary>& loop = made.prediction->hot_loop)
      move(loop->file, loop->line);
    for (Access& access : made.prediction->accesses) {
      move(access.file, access.line);
      // An error needs a launch and a layout of shared memory that are certain.
      if (kernel.provisional || (preview != nullptr && preview->launch_may_differ))
        access.misaligned_at = access.out_of_bounds_at = std::nullopt;
    }
  }
  return std::make_shared<const KernelPrediction>(std::move(made));
}

double conflictShareOf(const KernelResult* kernel) {
  double share = 0;
  for (const Access& access : kernel->prediction->accesses)
    share += access.space == MemorySpace::shared ? access.share : 0;
  return share;
}

} // namespace

LivePredictor::Key LivePredictor::keyOf(const KernelResult& result) {
  return {result.kernel->arch, result.target().virtual_arch, result.kernel->id};
}

void LivePredictor::predictFromOneCubin(const LiveResult& result, const std::vector<const KernelResult*>& kernels,
                                        Cancellation& cancellation) {
  const LivePiece& piece = pieceOf(result, *kernels.front());
  // A recorded run says where nvdisasm is, and a repository could bring its own history along.
  if (!unit_.trusted && piece.run.info.id != 0)
    return;
  const Digest cubin = cubinOf(result, *kernels.front());
  const PreviewDetail* preview = result.previewOf(*kernels.front()->kernel);
  std::vector<Kernel> in_cubin;
  in_cubin.reserve(kernels.size());
  std::vector<PredictionRequest> requests;
  for (const KernelResult* kernel : kernels) {
    requests.push_back(
        {&in_cubin.emplace_back(*kernel->kernel), launchInputsOf(*kernel, result.setting->settings)});
    if (const PreviewDetail* own = result.previewOf(*kernel->kernel))
      in_cubin.back().mangled = own->code.symbol;
  }
  Disassembler disassembler = disassemblerFor(piece.facts().outcome.compiler);
  disassembler.limits.cancellation = &cancellation;
  const fs::path& root = result.setting->root;
  CubinCode code(preview != nullptr ? *preview->code.cubin : piece.store->loadBlob(cubin), std::move(disassembler),
                 FileNamer(root, root));
  const KernelPredictions made = predictKernels(code, requests, userFilesOf(result.unit()));
  for (std::size_t index = 0; index < kernels.size(); ++index)
    known_[keyOf(*kernels[index])] = {cubin, made[index],
                                      preview != nullptr ? *preview->code.sources : piece.sources};
}

std::shared_ptr<const LiveResult> LivePredictor::predict(const LiveResult& figures, const Overlay::Texts& buffers,
                                                         const PreviewFocus& focus, Cancellation& cancellation) {
  const std::shared_ptr<const LiveResult> result = onLinesOf(figures, buffers);
  const std::set<const Kernel*> chosen = chosenKernels(*result, focus);
  std::map<Key, Known> kept;
  std::map<Digest, std::vector<const KernelResult*>> by_cubin;
  for (const KernelResult& kernel : result->assessment.kernels) {
    const bool is_stale = freshnessIn(*result, kernel) == Freshness::stale;
    const PreviewDetail* preview = result->previewOf(*kernel.kernel);
    // Only the whole unit's reading tells what a launch passes to other parameters.
    const bool has_its_parameters = preview == nullptr || preview->code.name == kernel.kernel->name;
    if (const auto known = known_.find(keyOf(kernel));
        known != known_.end() &&
        (is_stale || (known->second.cubin == cubinOf(*result, kernel) &&
                      known->second.made->inputs == launchInputsOf(kernel, result->setting->settings))))
      kept.insert(*known);
    else if (!is_stale && has_its_parameters && chosen.contains(kernel.kernel))
      by_cubin[cubinOf(*result, kernel)].push_back(&kernel);
  }
  known_ = std::move(kept);
  for (const auto& [cubin, kernels] : by_cubin)
    predictFromOneCubin(*result, kernels, cancellation);

  Unit unit = result->unit();
  std::map<SourceTexts, LineMover> movers;
  for (const KernelResult& kernel : result->assessment.kernels)
    if (const auto known = known_.find(keyOf(kernel)); known != known_.end() && kernel.unit == &result->unit()) {
      const SourceTexts& sources = known->second.sources;
      const LineMover& move = movers.try_emplace(sources, sources, result->sources).first->second;
      unit.predictions.push_back(
          placed(*known->second.made, move, *kernel.kernel, result->previewOf(*kernel.kernel)));
    }
  return assessLive(*result, result->assessment.run->info, std::move(unit));
}

std::shared_ptr<const LiveResult> LivePredictor::withFixes(const LiveResult& predicted, FileStates& files,
                                                           Cancellation& cancellation) {
  std::vector<const KernelResult*> kernels;
  for (const KernelResult& kernel : predicted.assessment.kernels)
    if (kernel.prediction != nullptr && hasCostlyConflict(*kernel.prediction))
      kernels.push_back(&kernel);
  std::ranges::stable_sort(kernels, std::greater(), conflictShareOf);
  // The instantiations of a template share the declaration that would be padded.
  std::set<std::pair<OptionalText, Figure>> definitions;
  std::erase_if(kernels, [&](const KernelResult* kernel) {
    return !definitions.emplace(kernel->kernel->file, kernel->kernel->line).second ||
           definitions.size() > max_kernels_padded;
  });
  const Invocation invocation = makeInvocation(unit_.request.command, {unit_.archs});
  if (kernels.empty() || !invocation.driver->traits.compiles_slices)
    return nullptr;

  CompileContext context(nullptr, files, predicted.setting->root, unit_.options(), cancellation);
  context.overlay = predicted.sourcesAsOverlay();
  const auto fixed = std::make_shared<LiveResult>(predicted);
  const Settings& settings = predicted.setting->settings;
  for (const KernelResult* kernel : kernels)
    fixed->fixes.merge(fixConflicts(context, invocation, *kernel,
                                    ptxIfStored(*pieceOf(predicted, *kernel).store, kernel->target()),
                                    launchInputsOf(*kernel, settings), settings));
  return fixed;
}

} // namespace culens

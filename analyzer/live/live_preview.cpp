#include "analyzer/live/live_preview.h"

#include "analyzer/support/line_map.h"

#include <algorithm>

namespace culens {

LivePreviewer::LivePreviewer(const LiveUnit& unit)
    : runs_(unit.project->project.root, folder_.path() / "scratch.db"),
      session_(runs_, unit.project->root, unit.request, unit.archs) {}

std::vector<std::string> LivePreviewer::settle(std::shared_ptr<const LiveResult> whole,
                                               Cancellation& cancellation) {
  whole_ = std::move(whole);
  earlier_.clear();
  const auto load_ptx = [pieces = whole_->pieces](const Digest& digest) {
    for (const std::shared_ptr<const LivePiece>& piece : pieces)
      for (const Target& target : piece->facts().targets)
        if (target.ptx == digest)
          return piece->store->loadBlob(digest);
    return std::string();
  };
  return session_.settle(*whole_->unit().facts, whole_->sourcesAsOverlay(), cancellation, load_ptx);
}

std::shared_ptr<const LiveResult> LivePreviewer::resultOf(const std::vector<Preview>& previews,
                                                          Freshness of_others,
                                                          std::vector<LiveMessages> messages) const {
  Unit unit = whole_->unit();
  // The instantiation that the last edit made is most likely gone again.
  for (const Preview& preview : earlier_)
    if (std::ranges::all_of(preview.kernels, [&](const Kernel& kernel) {
          return std::ranges::count(unit.facts->kernels, kernel.id, &Kernel::id) > 0;
        }))
      preview.applyTo(unit.facts.edit());
  LiveResult result{.setting = whole_->setting, .sources = whole_->sources, .pieces = whole_->pieces};
  for (const Preview& preview : previews) {
    preview.applyTo(unit.facts.edit());
    for (std::size_t index = 0; const Kernel& kernel : preview.kernels) {
      result.previews[{kernel.target, kernel.id}] = {.code = preview.code[index++],
                                                     .launch_may_differ = preview.launch_may_differ};
      if (const auto old = preview.replaced.find(kernel.id); old != preview.replaced.end())
        result.replaced[{kernel.arch, kernel.id}] = old->second;
    }
  }
  // They would pass for predictions of the previewed code.
  unit.predictions.clear();
  for (LiveMessages& batch : messages)
    batch.stale = true;
  result.messages = std::move(messages);
  for (const Kernel& kernel : unit.facts->kernels)
    result.freshness.push_back(result.previewOf(kernel) != nullptr ? Freshness::preview : of_others);
  return assessLive(std::move(result), whole_->assessment.run->info, std::move(unit));
}

LivePreviewer::Outcome LivePreviewer::preview(const Request& request, Cancellation& cancellation) {
  PreviewFocus focus = request.focus;
  const auto compiled = whole_->sources.find(focus.file.value_or(""));
  const auto buffer = request.buffers.find(whole_->setting->root / focus.file.value_or(""));
  if (focus.line && compiled != whole_->sources.end() && buffer != request.buffers.end())
    focus.line = LineMap(*buffer->second, *compiled->second).forward(static_cast<int>(*focus.line));

  const auto sources = std::make_shared<SourceTexts>(whole_->sources);
  for (auto& [name, text] : *sources)
    if (const auto open = request.buffers.find(whole_->setting->root / name); open != request.buffers.end())
      text = open->second;

  std::vector<Preview> previews;
  const auto receive = [&](const Preview& preview) {
    previews.push_back(preview);
    request.on_partial_result(resultOf(previews, Freshness::stale, request.messages), preview.compiler_ms);
  };
  const PreviewOutcome outcome =
      session_.preview(unsavedAmong(request.buffers), focus, cancellation, receive, sources);
  if (outcome.fallback || cancellation.requested()) {
    if (!previews.empty())
      earlier_ = std::move(previews);
    return {.fallback = outcome.fallback};
  }
  earlier_.clear();
  // An edit that reaches no kernel may be one of a launch, which only the whole unit's reading tells.
  const bool others_hold = !previews.empty() && !outcome.others_may_differ;
  Outcome done{resultOf(previews, others_hold ? Freshness::current : Freshness::stale, request.messages)};
  earlier_ = std::move(previews);
  return done;
}

} // namespace culens

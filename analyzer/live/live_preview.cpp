#include "analyzer/live/live_preview.h"

#include "analyzer/support/line_map.h"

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
  for (const Preview& preview : earlier_)
    preview.applyTo(unit.facts.edit());
  std::set<std::pair<int, std::string_view>> previewed;
  for (const Preview& preview : previews) {
    preview.applyTo(unit.facts.edit());
    for (const Kernel& kernel : preview.kernels)
      previewed.emplace(kernel.target, kernel.id);
  }
  for (LiveMessages& batch : messages)
    batch.stale = true;
  LiveResult result{.setting = whole_->setting,
                    .sources = whole_->sources,
                    .pieces = whole_->pieces,
                    .messages = std::move(messages)};
  for (const Kernel& kernel : unit.facts->kernels)
    result.freshness.push_back(previewed.contains({kernel.target, kernel.id}) ? Freshness::preview : of_others);
  return assessLive(std::move(result), whole_->assessment.run->info, std::move(unit));
}

LivePreviewer::Outcome LivePreviewer::preview(const Request& request, Cancellation& cancellation) {
  PreviewFocus focus = request.focus;
  const auto compiled = whole_->sources.find(focus.file.value_or(""));
  const auto buffer = request.buffers.find(whole_->setting->root / focus.file.value_or(""));
  if (focus.line && compiled != whole_->sources.end() && buffer != request.buffers.end())
    focus.line = LineMap(*buffer->second, *compiled->second).forward(static_cast<int>(*focus.line));

  std::vector<Preview> previews;
  const PreviewOutcome outcome =
      session_.preview(unsavedAmong(request.buffers), focus, cancellation, [&](const Preview& preview) {
        previews.push_back(preview);
        request.on_partial_result(resultOf(previews, Freshness::stale, request.messages), preview.compiler_ms);
      });
  if (outcome.fallback || cancellation.requested()) {
    if (!previews.empty())
      earlier_ = std::move(previews);
    return {.fallback = outcome.fallback};
  }
  earlier_.clear();
  // An edit that reaches no kernel may be one of a launch, which only the whole unit's reading tells.
  Outcome done{resultOf(previews, previews.empty() ? Freshness::stale : Freshness::current, request.messages)};
  earlier_ = std::move(previews);
  return done;
}

} // namespace culens

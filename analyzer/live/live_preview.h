#pragma once

#include "analyzer/live/live_compile.h"
#include "analyzer/live/preview_session.h"

namespace culens {

/// Turns a unit's previews into results. For one thread at a time.
class LivePreviewer {
public:
  explicit LivePreviewer(const LiveUnit& unit);

  /// Takes a whole compile as what later edits are measured from. Returns a sentence on each preview that it
  /// contradicts.
  std::vector<std::string> settle(std::shared_ptr<const LiveResult> whole, Cancellation& cancellation);

  struct Request {
    Overlay::Texts buffers;
    PreviewFocus focus;                 ///< Its line is one of the buffer.
    std::vector<LiveMessages> messages; ///< Of the last compile. A preview has none of its own.
    std::function<void(std::shared_ptr<const LiveResult>, double compiler_ms)> on_partial_result;
  };
  struct Outcome {
    std::shared_ptr<const LiveResult> result; ///< Null if the preview fell back or was cancelled.
    OptionalText fallback;
  };
  [[nodiscard]] Outcome preview(const Request& request, Cancellation& cancellation);

  [[nodiscard]] PreviewCounts counts() const { return session_.counts(); }

private:
  [[nodiscard]] std::shared_ptr<const LiveResult>
  resultOf(const std::vector<Preview>& previews, Freshness of_others, std::vector<LiveMessages> messages) const;

  TemporaryFolder folder_;
  ProjectDatabase runs_;
  PreviewSession session_;
  std::shared_ptr<const LiveResult> whole_;
  /// Of the last edit that had any. Until a kernel's turn comes, they are nearer the truth than the whole unit's.
  std::vector<Preview> earlier_;
};

} // namespace culens

#pragma once

// Predictions for a unit that is being edited. They take a start of nvdisasm, so they come after the figures, as a
// result of their own.

#include "analyzer/live/live_compile.h"
#include "analyzer/live/preview_session.h"
#include "analyzer/model/kernel_prediction.h"

namespace culens {

/// Remembers each kernel's last prediction, and makes another only for other code or another launch. For one
/// thread at a time. Its functions throw if a tool fails or is stopped.
class LivePredictor {
public:
  explicit LivePredictor(LiveUnit unit) : unit_(std::move(unit)) {}

  /// The result with predictions and their findings for one architecture, on the lines of the buffers. A kernel
  /// that is stale keeps the prediction that it had.
  [[nodiscard]] std::shared_ptr<const LiveResult> predict(const LiveResult& result, const Overlay::Texts& buffers,
                                                          const PreviewFocus& focus, Cancellation& cancellation);

  /// Takes what `predict` made of a whole compile, and tries paddings in the kernels with the worst conflicts.
  /// Null if there is nothing to try.
  [[nodiscard]] std::shared_ptr<const LiveResult> withFixes(const LiveResult& predicted, FileStates& files,
                                                            Cancellation& cancellation);

private:
  using Key = std::tuple<std::string, std::string, std::string>; ///< Real and virtual architecture, and id.
  struct Known {
    Digest cubin;
    std::shared_ptr<const KernelPrediction> made;
    SourceTexts sources; ///< What its lines refer to.
  };

  [[nodiscard]] static Key keyOf(const KernelResult& result);
  void predictFromOneCubin(const LiveResult& result, const std::vector<const KernelResult*>& kernels,
                           Cancellation& cancellation);

  const LiveUnit unit_;
  std::map<Key, Known> known_;
};

} // namespace culens

#pragma once

#include "analyzer/live/live_predictor.h"
#include "analyzer/live/live_preview.h"
#include "lsp/rpc/event_loop.h"
#include "lsp/state/options.h"

namespace culens::lsp {

class WatchedUnit;

enum class Stage : std::uint8_t { recorded, preview, whole };
constexpr auto namesOf(Stage /*tag*/) { return std::array{"recorded", "preview", "whole"}; }

struct News {
  Stage stage{};
  bool done = false; ///< Nothing more comes of this stage.
  OptionalText fallback;
  std::optional<double> compiler_ms;
};

/// All are called on the loop's thread.
struct UnitListener {
  std::function<void(const WatchedUnit&, const News&)> on_news;
  std::function<void(const WatchedUnit&)> on_predictions;
  /// Without progress when the whole compile has ended.
  std::function<void(const WatchedUnit&, const std::optional<Progress>&)> on_progress;
  std::function<void(const std::string&)> on_log;
};

/// What the units have in common. It outlives their jobs.
struct UnitEnvironment {
  EventLoop& loop;
  LiveCache& cache;
  const Options& options;
  const Overlay::Texts& buffers;
  UnitListener listener;
  /// What the user is looking at.
  fs::path focus_file;
  Figure focus_line;
  OptionalText focus_kernel;
  OptionalText focus_arch;
};

/// Keeps one unit's result in step with the buffers: from the history first, then after each edit by a preview,
/// and after a pause by a whole compile. Predictions follow each of them. An edit stops whatever is under way.
class WatchedUnit : public std::enable_shared_from_this<WatchedUnit> {
public:
  enum class Job : std::uint8_t { recall, preview, whole, predict };
  static constexpr std::array jobs{Job::recall, Job::preview, Job::whole, Job::predict};

  /// `inherited` is shown, as stale, until there is something better. It may be null.
  WatchedUnit(UnitEnvironment& environment, LiveUnit unit, bool compiles,
              std::shared_ptr<const LiveResult> inherited);

  void sourceChanged();
  /// The whole compile does not wait for the pause.
  void hurry();
  void historyChanged() { due(Job::recall) = Clock::now(); }
  /// Stops all jobs for good.
  void retire();
  /// Stops the whole compile. It is started again when its turn comes, or else after the next edit or save.
  void interrupt(bool again);

  /// When the job may start; absent if it is not wanted, or has to wait for another of this unit's.
  [[nodiscard]] std::optional<Clock::time_point> dueAt(Job job) const;
  [[nodiscard]] bool runs(Job job) const;
  void start(Job job);
  [[nodiscard]] bool isIdle() const;
  [[nodiscard]] bool hasRecalled() const { return setting_ != nullptr; }

  [[nodiscard]] const LiveUnit& unit() const { return unit_; }
  [[nodiscard]] bool compiles() const { return compiles_; }
  [[nodiscard]] bool reads(const fs::path& file) const;
  /// These three may be null.
  [[nodiscard]] const std::shared_ptr<const LiveResult>& shown() const { return shown_; }
  [[nodiscard]] const std::shared_ptr<const LiveResult>& recorded() const { return recorded_; }
  [[nodiscard]] const std::shared_ptr<const LiveResult>& predicted() const { return predicted_; }
  [[nodiscard]] bool hasCurrentPredictions() const { return predicted_edition_ == edition_; }
  [[nodiscard]] bool awaitsPredictions() const { return to_predict_ != nullptr; }
  /// False if the sources have changed since all that is shown.
  [[nodiscard]] bool isCurrent() const { return shown_edition_ == edition_; }
  /// Whether what is shown is a finished compile of the present text.
  [[nodiscard]] bool isSettled() const { return isCurrent() && shown_ && shown_ == base_ && base_is_exact_; }
  [[nodiscard]] const OptionalText& problem() const { return problem_; }
  [[nodiscard]] const PreviewCounts& previewCounts() const { return counts_; }

private:
  struct Lane {
    std::optional<Clock::time_point> due;
    std::shared_ptr<Cancellation> running;
  };
  struct PreviewJob;

  [[nodiscard]] Lane& lane(Job job) { return lanes_.at(static_cast<std::size_t>(job)); }
  [[nodiscard]] const Lane& lane(Job job) const { return lanes_.at(static_cast<std::size_t>(job)); }
  [[nodiscard]] std::optional<Clock::time_point>& due(Job job) { return lane(job).due; }
  void cancel(Job job);
  void startRecall(const std::shared_ptr<Cancellation>& stop);
  void takeRecollection(const Recollection& found, bool is_of_buffers);
  void startPreview(const std::shared_ptr<Cancellation>& stop);
  void endPreview(const PreviewJob& job);
  void startWhole(const std::shared_ptr<Cancellation>& stop);
  void endWhole(std::shared_ptr<const LiveResult> result);
  void startPredicting(const std::shared_ptr<Cancellation>& stop);
  [[nodiscard]] PreviewFocus focus() const;
  void show(std::shared_ptr<const LiveResult> result, const News& news);

  UnitEnvironment& environment_;
  const LiveUnit unit_;
  const bool compiles_;
  std::array<Lane, jobs.size()> lanes_;
  const std::shared_ptr<Cancellation> retired_ = std::make_shared<Cancellation>();

  std::int64_t edition_ = 1; ///< Counts the changes of the sources.
  std::int64_t shown_edition_ = 0;
  std::int64_t checked_edition_ = 0; ///< The last one for which a preview or a compile has been seen to.
  Clock::time_point changed_at_;
  bool hurried_ = true;

  std::shared_ptr<const LiveSetting> setting_;
  std::shared_ptr<const LiveResult> shown_;
  std::shared_ptr<const LiveResult> recorded_;
  /// The last whole result that succeeded. Previews are made against it.
  std::shared_ptr<const LiveResult> base_;
  bool base_is_exact_ = false; ///< As opposed to recorded with what may have been another compiler.
  bool base_is_new_ = false;   ///< To the previewer.
  std::shared_ptr<LivePreviewer> previewer_;
  PreviewCounts counts_;
  OptionalText problem_;

  const std::shared_ptr<LivePredictor> predictor_ = std::make_shared<LivePredictor>(unit_);
  std::shared_ptr<const LiveResult> to_predict_; ///< The newest figures, until their predictions are shown.
  std::shared_ptr<const LiveResult> predicted_;
  std::int64_t predicted_edition_ = 0;
};

} // namespace culens::lsp

#include "lsp/state/watched_unit.h"

#include <algorithm>
#include <utility>

namespace culens::lsp {

/// What a preview's thread works from, and what it found.
struct WatchedUnit::PreviewJob {
  std::shared_ptr<LivePreviewer> previewer;
  std::shared_ptr<const LiveResult> to_settle;
  std::shared_ptr<const LiveResult> earlier; ///< Needs no compile if the buffers are back at its text.
  std::optional<LivePreviewer::Request> request;
  std::int64_t edition = 0;

  std::vector<std::string> disagreements;
  bool is_back = false;
  LivePreviewer::Outcome outcome;
};

WatchedUnit::WatchedUnit(UnitEnvironment& environment, LiveUnit unit, bool compiles,
                         std::shared_ptr<const LiveResult> inherited)
    : environment_(environment), unit_(std::move(unit)), compiles_(compiles && unit_.mayCompile()),
      shown_(std::move(inherited)) {
  due(Job::recall) = due(Job::preview) = Clock::now();
}

void WatchedUnit::cancel(Job job) {
  due(job).reset();
  if (lane(job).running)
    lane(job).running->request();
}

void WatchedUnit::sourceChanged() {
  ++edition_;
  changed_at_ = Clock::now();
  hurried_ = false;
  cancel(Job::preview);
  cancel(Job::whole);
  cancel(Job::predict);
  to_predict_.reset();
  due(Job::preview) = changed_at_ + environment_.options.preview_delay;
}

void WatchedUnit::hurry() {
  hurried_ = true;
  if (compiles_ && !isSettled() && checked_edition_ == edition_ && !runs(Job::whole))
    due(Job::whole) = Clock::now();
}

void WatchedUnit::retire() {
  retired_->request();
  for (const Job job : jobs)
    cancel(job);
}

void WatchedUnit::interrupt(bool again) {
  cancel(Job::whole);
  if (again)
    due(Job::whole) = Clock::now();
}

std::optional<Clock::time_point> WatchedUnit::dueAt(Job job) const {
  return lane(job).running || (job != Job::recall && !hasRecalled()) ? std::nullopt : lane(job).due;
}

bool WatchedUnit::runs(Job job) const { return lane(job).running && !lane(job).running->requested(); }

bool WatchedUnit::isIdle() const {
  return std::ranges::none_of(lanes_, [](const Lane& lane) { return lane.due || lane.running; });
}

bool WatchedUnit::reads(const fs::path& file) const {
  return file == unit_.request.command.file ||
         (shown_ && shown_->sources.contains(nameUnder(unit_.project->root, file)));
}

void WatchedUnit::start(Job job) {
  lane(job) = {.running = std::make_shared<Cancellation>()};
  switch (job) {
  case Job::recall: startRecall(lane(job).running); break;
  case Job::preview: startPreview(lane(job).running); break;
  case Job::whole: startWhole(lane(job).running); break;
  case Job::predict: startPredicting(lane(job).running); break;
  }
}

void WatchedUnit::show(std::shared_ptr<const LiveResult> result, const News& news) {
  if (result) {
    shown_ = std::move(result);
    shown_edition_ = edition_;
  }
  if (!environment_.options.predictions) {
    predicted_.reset();
  } else if (compiles_ && shown_ && isCurrent() && (news.done || news.stage == Stage::preview)) {
    to_predict_ = shown_;
    due(Job::predict) = Clock::now();
  }
  environment_.listener.on_news(*this, news);
}

PreviewFocus WatchedUnit::focus() const {
  return {nameUnder(unit_.project->root, environment_.focus_file), environment_.focus_line,
          environment_.focus_kernel, environment_.focus_arch};
}

void WatchedUnit::startPredicting(const std::shared_ptr<Cancellation>& stop) {
  const auto self = shared_from_this();
  const auto take = [this, self, stop, figures = to_predict_](std::shared_ptr<const LiveResult> predicted) {
    if (stop->requested())
      return;
    if (to_predict_ == figures) {
      to_predict_.reset();
      due(Job::predict).reset();
    }
    if (!predicted)
      return;
    predicted_ = std::move(predicted);
    predicted_edition_ = edition_;
    environment_.listener.on_predictions(*this);
  };
  environment_.loop.start(
      [this, self, stop, take, figures = to_predict_, buffers = environment_.buffers, focus = focus(),
       is_whole = isSettled() && to_predict_ == shown_]() -> std::function<void()> {
        const auto predicted = predictor_->predict(*figures, buffers, focus, *stop);
        environment_.loop.post([take, predicted] { take(predicted); });
        return [this, take,
                fixed = is_whole ? predictor_->withFixes(*predicted, environment_.cache.files, *stop) : nullptr] {
          lane(Job::predict).running.reset();
          take(fixed);
        };
      },
      [this, stop, take](const std::string& reason) {
        lane(Job::predict).running.reset();
        take(nullptr);
        if (!stop->requested())
          environment_.listener.on_log(
              fmt::format("predicting {} failed: {}", unit_.request.name.display(), reason));
      });
}

void WatchedUnit::startRecall(const std::shared_ptr<Cancellation>& stop) {
  const auto self = shared_from_this();
  environment_.loop.start(
      [this, self, stop, buffers = environment_.buffers, edition = edition_]() -> std::function<void()> {
        const Recollection found = recall(environment_.cache, unit_, *stop);
        const bool is_of_buffers = found.result && found.result->isOf(buffers);
        return [this, self, found, is_of_buffers, edition] {
          takeRecollection(found, is_of_buffers && edition == edition_);
        };
      },
      [this, self](const std::string& reason) {
        environment_.listener.on_log(
            fmt::format("nothing recorded is shown for {}: {}", unit_.request.name.display(), reason));
        takeRecollection(
            {std::make_shared<LiveSetting>(LiveSetting{unit_.project->root, unit_.project->project.settings})},
            false);
      });
}

void WatchedUnit::takeRecollection(const Recollection& found, bool is_of_buffers) {
  lane(Job::recall).running.reset();
  if (retired_->requested())
    return;
  setting_ = found.setting;
  recorded_ = found.result;
  if (!base_ && found.same_command && compiles_) {
    base_ = recorded_;
    base_is_exact_ = found.up_to_date;
    base_is_new_ = true;
  }
  if (recorded_ && (!shown_ || !compiles_ || (is_of_buffers && base_ == recorded_))) {
    shown_ = recorded_;
    shown_edition_ = is_of_buffers ? edition_ : 0;
  }
  show(nullptr, {Stage::recorded, true});
}

void WatchedUnit::startPreview(const std::shared_ptr<Cancellation>& stop) {
  const auto self = shared_from_this();
  const auto job =
      std::make_shared<PreviewJob>(PreviewJob{.earlier = compiles_ ? base_ : recorded_, .edition = edition_});
  const bool previews = environment_.options.previews && base_;
  job->previewer = previews ? previewer_ : nullptr;
  if (previews && std::exchange(base_is_new_, false))
    job->to_settle = base_;
  if (checked_edition_ != edition_)
    job->request = {
        .buffers = environment_.buffers,
        .focus = focus(),
        .messages = shown_ ? shown_->messages : std::vector<LiveMessages>(),
        .on_partial_result = [this, self, stop](std::shared_ptr<const LiveResult> result, double compiler_ms) {
          environment_.loop.post([this, self, stop, result = std::move(result), compiler_ms] {
            if (!stop->requested())
              show(result, {.stage = Stage::preview, .compiler_ms = compiler_ms});
          });
        }};

  environment_.loop.start(
      [this, self, stop, job]() -> std::function<void()> {
        if (job->to_settle) {
          if (!job->previewer)
            job->previewer = std::make_shared<LivePreviewer>(unit_);
          // An edit does not stop this: its preview would only have to do it again.
          job->disagreements = job->previewer->settle(job->to_settle, *retired_);
        }
        if (job->request && !stop->requested()) {
          job->is_back = job->earlier && job->earlier->isOf(job->request->buffers);
          if (!job->is_back && job->previewer)
            job->outcome = job->previewer->preview(*job->request, *stop);
        }
        return [this, self, job] { endPreview(*job); };
      },
      [this, self, job](const std::string& reason) {
        job->outcome = {.fallback = reason};
        endPreview(*job);
      });
}

void WatchedUnit::endPreview(const PreviewJob& job) {
  const bool stopped = std::exchange(lane(Job::preview).running, nullptr)->requested();
  if (job.previewer) {
    previewer_ = job.previewer;
    counts_ = previewer_->counts();
  }
  std::ranges::for_each(job.disagreements, environment_.listener.on_log);
  if (stopped || !job.request)
    return;
  checked_edition_ = job.edition;
  if (job.is_back) {
    if (shown_ != job.earlier || !isCurrent()) {
      problem_.reset();
      show(job.earlier, {job.earlier == recorded_ ? Stage::recorded : Stage::whole, true});
    }
  } else if (job.previewer) {
    if (job.outcome.fallback)
      environment_.listener.on_log(
          fmt::format("no preview of {}: {}", unit_.request.name.display(), *job.outcome.fallback));
    show(job.outcome.result, {Stage::preview, true, job.outcome.fallback});
  }
  if (!compiles_ || isSettled())
    return;
  const Options& options = environment_.options;
  // An error that is on show goes only with a whole compile, so that one should come soon.
  const bool shows_error =
      shown_ && std::ranges::any_of(shown_->messages, [](const LiveMessages& batch) {
        return std::ranges::count(batch.diagnostics, Severity::error, &Diagnostic::severity) > 0;
      });
  const bool can_wait = job.previewer && !job.is_back && isCurrent() && !shows_error;
  due(Job::whole) = hurried_   ? Clock::now()
                    : can_wait ? Clock::now() + options.pause
                               : changed_at_ + options.fallback_delay;
}

void WatchedUnit::startWhole(const std::shared_ptr<Cancellation>& stop) {
  const auto self = shared_from_this();
  const auto post = [this, self, stop](std::function<void()> action) {
    environment_.loop.post([self, stop, action = std::move(action)] {
      if (!stop->requested())
        action();
    });
  };
  LiveCompile request{.buffers = environment_.buffers,
                      .first_arch = environment_.focus_arch,
                      .setting = setting_,
                      .previous = shown_,
                      .previous_is_of_same_text = isCurrent(),
                      .on_partial_result =
                          [this, post](const std::shared_ptr<const LiveResult>& result) {
                            post([this, result] { show(result, {Stage::whole}); });
                          },
                      .on_progress =
                          [this, post](const Progress& progress) {
                            post([this, progress] { environment_.listener.on_progress(*this, progress); });
                          }};
  environment_.loop.start(
      [this, self, stop, request = std::move(request)]() -> std::function<void()> {
        return [this, self, stop, result = compileLive(environment_.cache, unit_, request, *stop)] {
          endWhole(stop->requested() ? nullptr : result);
        };
      },
      [this, self, edition = edition_](const std::string& reason) {
        endWhole(nullptr);
        if (edition != edition_ || retired_->requested() || due(Job::whole))
          return;
        problem_ = reason;
        show(nullptr, {Stage::whole, true});
      });
}

void WatchedUnit::endWhole(std::shared_ptr<const LiveResult> result) {
  lane(Job::whole).running.reset();
  environment_.listener.on_progress(*this, std::nullopt);
  if (!result)
    return;
  problem_.reset();
  if (!result->failed()) {
    base_ = result;
    base_is_exact_ = base_is_new_ = true;
    due(Job::preview) = Clock::now();
  }
  show(std::move(result), {Stage::whole, true});
}

} // namespace culens::lsp

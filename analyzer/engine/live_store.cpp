#include "analyzer/engine/live_store.h"

#include "analyzer/engine/settings_file.h"
#include "analyzer/findings/assess.h"
#include "analyzer/store/kernel_runs.h"
#include "analyzer/store/store_changes.h"
#include "analyzer/support/digest.h"
#include "analyzer/support/error.h"

#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <span>

namespace culens {
namespace {

/// A kernel result takes a little over a kilobyte in memory.
constexpr std::size_t kernel_results_kept = 100'000;

/// Which files the engine's database and settings are now. A database is told by its inode, since it changes all
/// the time.
std::string identityOfFiles(const Engine& engine) {
  struct stat database{};
  struct stat settings{};
  stat(engine.databaseFile().c_str(), &database);
  stat((engine.project().root / settings_file_name).c_str(), &settings);
  return fmt::format("{} {} {} {} {}", database.st_ino, settings.st_ino, settings.st_size, settings.st_mtim.tv_sec,
                     settings.st_mtim.tv_nsec);
}

/// As the engine does: by today's culens.toml, or by that of the run where there is none.
Assessment assessIn(const Project& project, const std::shared_ptr<const Run>& run) {
  return assess(run, project.settings_text ? project.settings : parseSettings(run->settings, settings_file_name));
}

} // namespace

LiveStore::LiveStore(fs::path folder, std::optional<fs::path> database)
    : folder_(std::move(folder)), database_(std::move(database)),
      watcher_(std::make_unique<Engine>(folder_, database_)),
      assessments_(kernel_results_kept, [](const Assessment& run) { return run.kernels.size(); }),
      totals_thread_([this] { computeTotals(); }) {}

LiveStore::~LiveStore() {
  {
    const std::scoped_lock lock(totals_mutex_);
    closing_ = true;
  }
  totals_wanted_.notify_one();
  totals_thread_.join();
}

std::shared_ptr<const RunCatalog> LiveStore::catalog() {
  const std::scoped_lock lock(catalog_mutex_);
  if (std::string files = identityOfFiles(*watcher_); files != files_seen_) {
    watcher_ = std::make_unique<Engine>(folder_, database_);
    files_seen_ = std::move(files);
    catalog_.reset();
    const std::scoped_lock engines_lock(engines_mutex_);
    idle_engines_.clear();
    ++edition_;
  }
  const std::int64_t version = isFile(watcher_->databaseFile()) ? dataVersion(watcher_->store()) : 0;
  if (!catalog_ || version != data_version_) {
    catalog_ = readCatalog();
    data_version_ = version;
  }
  return catalog_;
}

std::shared_ptr<const RunCatalog> LiveStore::readCatalog() {
  RunCatalog catalog{.root = watcher_->project().root, .database = watcher_->databaseFile()};
  KeyBuilder revision;
  if (isFile(catalog.database)) {
    std::map<std::int64_t, RunProgress> progress = progressOfRuns(watcher_->store());
    for (RunSummary& run : watcher_->store().listRuns()) {
      const RunInfo& info = run.info;
      const RunProgress& units = progress[info.id];
      Digest stamp = digestOf(fmt::format("{} {} {} {} {} {}", edition_, info.id, info.started_at, info.complete,
                                          info.wall_ms.value_or(-1), units.results));
      revision.add("run", stamp);
      catalog.runs.push_back({std::move(run), units.finished_units, std::nullopt, std::move(stamp)});
    }
  }
  catalog.revision = revision.finish();
  addCommitNotes(catalog);
  return std::make_shared<const RunCatalog>(std::move(catalog));
}

void LiveStore::addCommitNotes(RunCatalog& catalog) {
  const auto look_up = [&](const fs::path& folder, const std::vector<std::string>& commits) {
    for (auto& [commit, note] : readCommitNotes(folder, commits))
      commit_notes_[commit] = std::move(note);
  };
  std::vector<std::string> unseen;
  std::map<std::string, std::vector<std::string>> unseen_by_root;
  for (const CatalogEntry& run : catalog.runs)
    if (const OptionalText& commit = run.info().commit; commit && commit_notes_.try_emplace(*commit).second) {
      unseen.push_back(*commit);
      unseen_by_root[run.info().root].push_back(*commit);
    }
  // The project first: a run's own checkout may have been a temporary one, or on another machine.
  look_up(catalog.root, unseen);
  for (auto& [root, commits] : unseen_by_root) {
    std::erase_if(commits, [&](const std::string& commit) { return commit_notes_[commit].has_value(); });
    look_up(root, commits);
  }
  for (CatalogEntry& run : catalog.runs)
    if (run.info().commit)
      run.commit = commit_notes_[*run.info().commit];
}

std::shared_ptr<Engine> LiveStore::borrowEngine() {
  std::unique_lock lock(engines_mutex_);
  const int edition = edition_;
  std::unique_ptr<Engine> engine;
  if (!idle_engines_.empty()) {
    engine = std::move(idle_engines_.back());
    idle_engines_.pop_back();
  }
  lock.unlock();
  if (!engine)
    engine = std::make_unique<Engine>(folder_, database_);
  return {engine.release(), [this, edition](Engine* used) {
            std::unique_ptr<Engine> owned(used);
            const std::scoped_lock returning(engines_mutex_);
            if (edition == edition_)
              idle_engines_.push_back(std::move(owned));
          }};
}

Assessment LiveStore::assessStored(std::int64_t run, bool earlier_costs) {
  const std::shared_ptr<Engine> engine = borrowEngine();
  return assessIn(engine->project(), loader_.load(engine->store(), run, earlier_costs));
}

std::shared_ptr<const Assessment> LiveStore::assessment(const CatalogEntry& run) {
  return assessments_.get(run.stamp, [&] { return assessStored(run.info().id, false); });
}

std::shared_ptr<const Assessment> LiveStore::assessmentWithEarlierCosts(const CatalogEntry& run) {
  if (run.summary.counts.cached_units == 0)
    return assessment(run);
  return assessments_.get(run.stamp + " with earlier costs", [&] { return assessStored(run.info().id, true); });
}

std::map<std::int64_t, Assessment> LiveStore::kernelHistory(const std::string& kernel) {
  const std::shared_ptr<Engine> engine = borrowEngine();
  std::map<std::int64_t, Assessment> history;
  if (isFile(engine->databaseFile()))
    for (Run& loaded : loadRunsOfKernel(engine->store(), kernel)) {
      const auto run = std::make_shared<const Run>(std::move(loaded));
      history.emplace(run->info.id, assessIn(engine->project(), run));
    }
  return history;
}

std::shared_ptr<const std::optional<RunTotals>> LiveStore::totalsIfReady(const CatalogEntry& run) {
  const std::scoped_lock lock(totals_mutex_);
  StampedTotals& known = totals_[run.info().id];
  if (known.stamp != run.stamp) {
    known = {run.stamp};
    totals_queue_.emplace_back(run.info().id, run.stamp);
    totals_wanted_.notify_one();
  }
  return known.totals;
}

void LiveStore::computeTotals() {
  // The first page needs the two newest runs, and the browser takes a moment to ask.
  try {
    const std::shared_ptr<const RunCatalog> known = catalog();
    for (const CatalogEntry& run : std::span(known->runs).first(std::min<std::size_t>(known->runs.size(), 2)))
      std::ignore = assessment(run);
  } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): the page that needs them names the cause.
  }
  // Requests go first. On Linux a priority is a thread's own.
  constexpr int lower_priority = 10;
  setpriority(PRIO_PROCESS, static_cast<id_t>(gettid()), getpriority(PRIO_PROCESS, 0) + lower_priority);
  std::unique_lock lock(totals_mutex_);
  Assessment last; // The next run finds most of its facts in it.
  while (true) {
    totals_wanted_.wait(lock, [&] { return closing_ || !totals_queue_.empty(); });
    if (closing_)
      return;
    const auto [run, stamp] = totals_queue_.front();
    totals_queue_.pop_front();
    if (totals_[run].stamp != stamp)
      continue;
    lock.unlock();
    std::optional<RunTotals> totals;
    try {
      last = assessStored(run, true);
      totals = totalsOf(last);
    } catch (const std::exception&) {
      totals.reset(); // A gap in the trend. The run's own page names the cause.
    }
    lock.lock();
    if (totals_[run].stamp == stamp)
      totals_[run].totals = std::make_shared<const std::optional<RunTotals>>(std::move(totals));
  }
}

} // namespace culens

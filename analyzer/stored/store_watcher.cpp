#include "analyzer/stored/store_watcher.h"

#include "analyzer/findings/assess.h"
#include "analyzer/project/settings_file.h"
#include "analyzer/store/kernel_runs.h"
#include "analyzer/store/run_claim.h"
#include "analyzer/store/store_changes.h"
#include "analyzer/support/digest.h"
#include "analyzer/support/error.h"

#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <span>

namespace culens {
namespace {

/// In kernel results, each of which takes about a kilobyte as a fact, and half of that again in an assessment.
constexpr std::size_t facts_kept = 150'000;
constexpr std::size_t assessed_results_kept = 75'000;

/// A step, with its command, takes about the room of a kernel result.
std::size_t weightOfFacts(const UnitFacts& facts) { return facts.kernels.size() + facts.steps.size() + 1; }

/// Changes when the database is replaced or culens.toml is edited. The database counts by its inode, since its
/// content changes all the time.
std::string identityOfFiles(const ProjectDatabase& runs) {
  struct stat database{};
  stat(runs.databaseFile().c_str(), &database);
  return fmt::format("{} {}", database.st_ino, stampOf(runs.project().root / settings_file_name));
}

bool isRunning(const fs::path& database, const RunInfo& run) {
  return !run.complete && isRunClaimed(database, run.id);
}

} // namespace

StoreWatcher::StoreWatcher(fs::path folder, std::optional<fs::path> database)
    : folder_(std::move(folder)), database_(std::move(database)),
      watcher_(std::make_unique<ProjectDatabase>(folder_, database_)),
      facts_(facts_kept, weightOfFacts, facts_kept),
      assessments_(assessed_results_kept, [](const Assessment& run) { return run.kernels.size(); }),
      totals_thread_([this] { computeTotals(); }) {}

StoreWatcher::~StoreWatcher() {
  {
    const std::scoped_lock lock(totals_mutex_);
    closing_ = true;
  }
  totals_wanted_.notify_one();
  totals_thread_.join();
}

std::shared_ptr<const RunCatalog> StoreWatcher::catalog() {
  const std::scoped_lock lock(catalog_mutex_);
  if (std::string files = identityOfFiles(*watcher_); files != files_seen_) {
    watcher_ = std::make_unique<ProjectDatabase>(folder_, database_);
    files_seen_ = std::move(files);
    catalog_.reset();
    checkouts_.clear();
    const std::scoped_lock connections_lock(connections_mutex_);
    idle_connections_.clear();
    ++edition_;
  }
  const std::int64_t version = isFile(watcher_->databaseFile()) ? dataVersion(watcher_->store()) : 0;
  // A process that is killed writes nothing, and one that begins a run claims it a moment later.
  const auto has_changed = [&](const CatalogEntry& run) {
    return run.running != isRunning(catalog_->database, run.info());
  };
  if (!catalog_ || version != data_version_ || std::ranges::any_of(catalog_->runs, has_changed)) {
    catalog_ = readCatalog();
    data_version_ = version;
  }
  return catalog_;
}

std::shared_ptr<const RunCatalog> StoreWatcher::readCatalog() {
  const fs::path& database = watcher_->databaseFile();
  std::vector<CatalogEntry> entries;
  KeyBuilder revision;
  if (isFile(database)) {
    std::map<std::int64_t, RunProgress> progress = progressOfRuns(watcher_->store());
    for (RunSummary& run : watcher_->store().listRuns()) {
      const RunInfo& info = run.info;
      const RunProgress& units = progress[info.id];
      Digest stamp = digestOf(fmt::format("{} {} {} {} {} {}", edition_, info.id, info.started_at, info.complete,
                                          info.wall_ms.value_or(-1), units.results));
      const bool running = isRunning(database, info);
      revision.add(running ? "running" : "run", stamp);
      entries.push_back({std::move(run), units.finished_units, std::nullopt, std::move(stamp), running});
    }
  }
  // The sources may lie in another checkout than the working folder.
  std::vector<fs::path> checkouts{watcher_->project().root};
  if (!entries.empty())
    checkouts.emplace_back(entries.front().info().root);
  if (std::exchange(checkouts_, checkouts) != checkouts)
    revisions_ = std::make_shared<GitRevisions>(checkouts);
  std::set<std::string> commits;
  for (const CatalogEntry& run : entries)
    if (run.info().commit)
      commits.insert(*run.info().commit);
  revisions_->expect(std::move(commits));

  auto catalog = std::make_shared<RunCatalog>(std::move(entries), revisions_);
  catalog->root = watcher_->project().root;
  catalog->database = database;
  catalog->revision = revision.finish();
  addCommitNotes(*catalog);
  return catalog;
}

void StoreWatcher::addCommitNotes(RunCatalog& catalog) {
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

std::shared_ptr<ProjectDatabase> StoreWatcher::borrowDatabase() {
  std::unique_lock lock(connections_mutex_);
  const int edition = edition_;
  std::unique_ptr<ProjectDatabase> runs;
  if (!idle_connections_.empty()) {
    runs = std::move(idle_connections_.back());
    idle_connections_.pop_back();
  }
  lock.unlock();
  if (!runs)
    runs = std::make_unique<ProjectDatabase>(folder_, database_);
  return {runs.release(), [this, edition](ProjectDatabase* used) {
            std::unique_ptr<ProjectDatabase> owned(used);
            const std::scoped_lock returning(connections_mutex_);
            if (edition == edition_)
              idle_connections_.push_back(std::move(owned));
          }};
}

Assessment StoreWatcher::assessStored(std::int64_t run, bool earlier_costs) {
  return borrowDatabase()->assessRun(run, {earlier_costs, &facts_});
}

std::shared_ptr<const Assessment> StoreWatcher::assessment(const CatalogEntry& run) {
  return assessments_.get(run.stamp, [&] { return assessStored(run.info().id, false); });
}

std::shared_ptr<const Assessment> StoreWatcher::assessmentWithEarlierCosts(const CatalogEntry& run) {
  if (run.summary.counts.cached_units == 0)
    return assessment(run);
  return assessments_.get(run.stamp + " with earlier costs", [&] { return assessStored(run.info().id, true); });
}

std::map<std::int64_t, Assessment> StoreWatcher::kernelHistory(const std::string& kernel) {
  const std::shared_ptr<ProjectDatabase> runs = borrowDatabase();
  std::map<std::int64_t, Assessment> history;
  if (isFile(runs->databaseFile()))
    for (Run& loaded : loadRunsOfKernel(runs->store(), kernel)) {
      const std::int64_t id = loaded.info.id;
      history.emplace(id, runs->assessLoaded(std::move(loaded)));
    }
  return history;
}

std::shared_ptr<const std::optional<RunTotals>> StoreWatcher::totalsIfReady(const CatalogEntry& run) {
  const std::scoped_lock lock(totals_mutex_);
  StampedTotals& known = totals_[run.info().id];
  if (known.stamp != run.stamp) {
    known = {run.stamp};
    totals_queue_.emplace_back(run.info().id, run.stamp);
    totals_wanted_.notify_one();
  }
  return known.totals;
}

void StoreWatcher::computeTotals() {
  // The first page needs the two newest runs, and the browser takes a moment to ask.
  try {
    const std::shared_ptr<const RunCatalog> known = catalog();
    for (const CatalogEntry& run : std::span(known->runs).first(std::min<std::size_t>(known->runs.size(), 2)))
      std::ignore = assessment(run);
  } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): the page that needs them names the cause.
  }
  // Requests go first. On Linux a priority is a thread's own.
  constexpr int lower_priority = 10;
  setpriority(PRIO_PROCESS, static_cast<id_t>(syscall(SYS_gettid)), getpriority(PRIO_PROCESS, 0) + lower_priority);
  std::unique_lock lock(totals_mutex_);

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
      totals = totalsOf(assessStored(run, true));
    } catch (const std::exception&) {
      totals.reset(); // A gap in the trend. The run's own page names the cause.
    }
    lock.lock();
    if (totals_[run].stamp == stamp)
      totals_[run].totals = std::make_shared<const std::optional<RunTotals>>(std::move(totals));
  }
}

} // namespace culens

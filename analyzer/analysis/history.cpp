#include "analyzer/analysis/history.h"

#include "analyzer/analysis/past_commands.h"
#include "analyzer/analysis/provenance.h"
#include "analyzer/git/git.h"
#include "analyzer/store/past_runs.h"
#include "analyzer/stored/git_revisions.h"
#include "analyzer/support/error.h"
#include "analyzer/support/process.h"
#include "analyzer/support/text.h"

#include <llvm/Support/CommandLine.h>
#include <llvm/Support/StringSaver.h>

#include <algorithm>

namespace culens {
namespace {

/// More is probably a whole history that was asked for by mistake.
constexpr std::int64_t most_commits_unasked = 200;

std::vector<std::string> wordsOf(const std::string& command) {
  llvm::BumpPtrAllocator memory;
  llvm::StringSaver saver(memory);
  llvm::SmallVector<const char*> words;
  llvm::cl::TokenizeGNUCommandLine(command, saver, words);
  if (words.empty())
    throw Error("--configure needs a command, such as 'cmake -B build'");
  return {words.begin(), words.end()};
}

/// The branch that the range ends in, if it is written as one.
OptionalText branchOf(const fs::path& folder, const std::string& range) {
  const std::string names = runGit(folder, {"rev-parse", "--symbolic-full-name", range});
  for (std::string_view name : splitLines(names))
    if (consumePrefix(name, "refs/heads/"))
      return std::string(name);
  return std::nullopt;
}

class HistoryRecorder {
public:
  HistoryRecorder(ProjectDatabase& runs, const HistoryRequest& request, Cancellation& cancellation)
      : runs_(runs), request_(request), cancellation_(cancellation), checkout_(runs.project().root),
        root_(checkout_.counterpartOf(runs.project().root)), revisions_({runs.project().root}) {
    // As if the work tree were analyzed now: that is the run which the commits will be compared with.
    describeCheckout(runs.project().root, planned_);
    planned_.dirty = true;
    if (request.configure) {
      describeOptions(request.analysis, runs.project().root, planned_);
      return;
    }
    describeRequest(request.analysis, selectUnits(request.analysis.units, runs.project()), runs.project(),
                    runs.store(Database::Access::write), planned_);
    // The flags in culens.toml are each commit's own.
    Project project = runs.project();
    project.settings.flags.clear();
    UnitSelection selection = selectUnits(request.analysis.units, project);
    std::ranges::for_each(selection.notes, request.analysis.on_note);
    commands_.emplace(checkout_, std::move(selection.units));
  }

  std::optional<PastRun> record(const PastCommit& commit, const OptionalText& branch) {
    const Figure known = request_.again ? std::nullopt : reusableRunOf(commit);
    // A checkout can be slow, and may have to fetch.
    if (known && hasAllOf(*known, commands_ ? commands_->unitsPossiblyIn(commit.id) : std::vector<UnitName>()))
      return PastRun{commit, *known, true};
    // Today's culens.toml stands in for a commit that has none, and must not for the next.
    if (std::exchange(lent_settings_, false))
      fs::remove(root_ / settings_file_name);
    checkout_.moveTo(commit.id);
    const std::vector<UnitName> units = commands_ ? commands_->units() : std::vector<UnitName>();
    if (!isFolder(root_) || (commands_ && units.empty()))
      return std::nullopt;
    if (known && hasAllOf(*known, units))
      return PastRun{commit, *known, true};

    if (!isFile(root_ / settings_file_name) && (runs_.project().settings_text || !isFolder(root_ / ".git"))) {
      writeFile(root_ / settings_file_name, runs_.project().settings_text.value_or(""));
      lent_settings_ = true;
    }
    AnalyzeRequest analysis = request_.analysis;
    analysis.units = commands_ ? todaysCommands() : configured();
    if (!commands_ && analysis.units.paths.empty() && !request_.analysis.units.paths.empty())
      return std::nullopt;
    if (commands_) {
      analysis.made_as = planned_;
      analysis.made_as->borrowed_commands = revisions_.buildMayDiffer(commit.id, planned_);
    }
    ProjectDatabase past(root_, runs_.databaseFile());
    const std::int64_t run = analyzeProject(past, files_, analysis, cancellation_);
    placeRun(runs_.store(Database::Access::write), run, commit.date, branch, startOfSuccessor(commit));
    return PastRun{commit, run};
  }

private:
  /// When the newest run of the work tree began, if the work tree comes after the commit. That run has to stay the
  /// latest, even if the commit was made in the same second or by a clock that is ahead.
  OptionalText startOfSuccessor(const PastCommit& commit) {
    const bool is_earlier =
        planned_.commit && std::ranges::count(revisions_.ancestorsOf(*planned_.commit), commit.id) > 0;
    for (const RunSummary& run : runs_.store(Database::Access::write).listRuns())
      if (run.info.commit == planned_.commit &&
          (is_earlier || (run.info.commit == commit.id && run.info.dirty == true)))
        return run.info.started_at;
    return std::nullopt;
  }

  Figure reusableRunOf(const PastCommit& commit) {
    return reusableRun(runs_.store(Database::Access::write).listRuns(), commit.id, planned_, revisions_);
  }

  bool hasAllOf(std::int64_t id, const std::vector<UnitName>& units) {
    const Run run = runs_.store(Database::Access::write).loadRun(id);
    return std::ranges::all_of(
        units, [&](const UnitName& name) { return std::ranges::count(run.units, name, &Unit::name) > 0; });
  }

  UnitQuery todaysCommands() {
    const fs::path database = checkout_.scratch() / "compile_commands.json";
    writeFile(database, commands_->database());
    UnitQuery query{.compile_commands = database, .compiler = request_.analysis.units.compiler};
    if (const OptionalText& compiler = runs_.project().settings.compiler; compiler && !query.compiler)
      query.compiler = contains(*compiler, "/") ? (runs_.project().root / *compiler).string() : *compiler;
    return query;
  }

  UnitQuery configured() {
    const fs::path here = checkout_.counterpartOf(resolvePath(".", fs::current_path()));
    const std::vector<std::string> words = wordsOf(*request_.configure);
    const ProcessResult result = runProcess({words, here}, {.cancellation = &cancellation_});
    if (!result.succeeded()) {
      const std::vector<std::string_view> errors = splitLines(trim(result.errors));
      throw Error("{} {}{}", words.front(), result.describeEnding(),
                  errors.empty() ? "" : fmt::format(": {}", errors.front()));
    }
    UnitQuery query = request_.analysis.units;
    const auto move = [&](fs::path& path) {
      if (const fs::path whole = resolvePath(path, fs::current_path()); isWithin(whole, checkout_.original()))
        path = checkout_.counterpartOf(whole);
    };
    std::ranges::for_each(query.paths, move);
    std::erase_if(query.paths, [](const fs::path& path) { return !isFile(path) && !isFolder(path); });
    if (query.compile_commands)
      move(*query.compile_commands);
    return query;
  }

  ProjectDatabase& runs_;
  const HistoryRequest& request_;
  Cancellation& cancellation_;
  FileStates files_;
  PastCheckout checkout_;
  fs::path root_; ///< The project's, in the checkout.
  GitRevisions revisions_;
  RunInfo planned_;
  std::optional<PastCommands> commands_;
  bool lent_settings_ = false;
};

} // namespace

void recordHistory(ProjectDatabase& runs, const HistoryRequest& request, Cancellation& cancellation,
                   const std::function<void(const PastRun&)>& on_run) {
  const std::vector<PastCommit> commits = commitsIn(fs::current_path(), request.range, request.touching,
                                                    request.max_count.value_or(most_commits_unasked + 2));
  if (!request.max_count && std::ssize(commits) > most_commits_unasked + 1)
    throw Error("{} holds more than {} commits; narrow it, or say how many with --max-count", request.range,
                most_commits_unasked);
  const OptionalText branch = branchOf(fs::current_path(), request.range);
  HistoryRecorder recorder(runs, request, cancellation);
  bool any = false;
  for (const PastCommit& commit : commits) {
    std::optional<PastRun> past;
    try {
      past = recorder.record(commit, branch);
    } catch (const Error& failure) {
      throw Error("at commit {}: {}", commit.id.substr(0, 7), failure.what());
    }
    if (cancellation.requested())
      return;
    if (past)
      on_run(*past);
    else
      request.analysis.on_note(fmt::format("{} has none of the files", commit.id.substr(0, 7)));
    any = any || past;
  }
  if (!any)
    throw Error("no commit of {} has any of the files; are they tracked by git?", request.range);
}

} // namespace culens

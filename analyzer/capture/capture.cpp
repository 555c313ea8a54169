#include "analyzer/capture/capture.h"

#include "analyzer/capture/build_compile.h"
#include "analyzer/capture/captured_commands.h"
#include "analyzer/capture/spool.h"
#include "analyzer/compile/recipe.h"
#include "analyzer/compile/scheduler.h"
#include "analyzer/compile/unit_cache.h"
#include "analyzer/extract/target_reader.h"
#include "analyzer/support/own_process.h"

#include <thread>

namespace culens {
namespace {

/// A compile of the build, from its start until it has been read.
struct Watched {
  Spool::Start start;
  UnitName name;
  CompileContext* context = nullptr;
  double start_ms = 0;
  Scheduler::TaskId opening = 0;
  std::unique_ptr<Compilation> compilation;
  std::optional<SourceIndex> source;
  CompileCommand if_folder_goes;
  Digest key; ///< Of its record, once it has one.
};

class BuildWatcher {
public:
  BuildWatcher(ProjectDatabase& database, const CaptureRequest& request, Cancellation& cancellation)
      : project_(database.project()), store_(database.store(Database::Access::write)), request_(request),
        cancellation_(cancellation), file_(project_.root / captured_commands_name),
        commands_(isFile(file_) ? readCompileDatabase(file_).commands : std::vector<CompileCommand>()) {}

  CapturedBuild run() {
    ForegroundProcess build(request_.words, spool_.open(!request_.options.figures_only),
                            request_.output_to_errors);
    std::optional<int> exit_code;
    const auto watch = [&] {
      while (!exit_code) {
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
        if (cancellation_.requested())
          build.askToStop();
        exit_code = build.exitCode();
        takeNews();
      }
    };
    scheduler_.add({watch});
    scheduler_.run();

    // A build that succeeds in spite of a failed compile was only trying it.
    if (exit_code == 0)
      for (const CompileCommand& command : failed_)
        commands_.remove(command);
    for (const auto& [id, watched] : watched_)
      if (!watched.key.empty() && !isFolder(watched.start.command.directory))
        followCommand(watched);
    for (const fs::path& file : commands_.removedSources())
      request_.on_note(fmt::format("left out {}, which the build compiled and then removed", file.string()));
    const std::vector<CompileCommand> commands = commands_.list();
    if (!commands.empty()) {
      // Renamed into place, since an editor may be reading it.
      prepareDatabaseFolder(file_);
      writeFile(file_.string() + ".new", compileDatabaseText(commands));
      fs::rename(file_.string() + ".new", file_);
    }
    return {exit_code.value_or(0), file_, commands.size(), built_};
  }

private:
  static Capacity readingCapacity() {
    Capacity capacity = capacityFor({}, {});
    capacity.jobs = capacity.in_process_jobs + 1; // One more watches the build.
    return capacity;
  }

  void takeNews() {
    const Spool::News news = spool_.collect();
    for (const Spool::Start& start : news.starts) {
      const CompileCommand if_folder_goes = detached(start.command);
      const OptionalText variant = commands_.add(start.command, if_folder_goes);
      if (!start.observed)
        continue;
      // The root is only certain once all files are known. A unit for which this guess is wrong is compiled again.
      const fs::path& file = start.command.file;
      const fs::path root = isWithin(file, project_.root) ? project_.root : sourceRootOf({file}, project_);
      CompileContext& context =
          contexts_.try_emplace(root, nullptr, files_, root, request_.options, cancellation_).first->second;
      Watched& watched = watched_[start.id];
      watched = {start, {nameUnder(root, file), variant}, &context, context.elapsedMs()};
      watched.if_folder_goes = if_folder_goes;
      watched.opening = add(watched, 0, [this, &watched] { open(watched); }, {});
    }
    for (const Spool::End& end : news.ends) {
      Watched& watched = watched_.at(end.id);
      if (!end.result.succeeded())
        failed_.push_back(watched.start.command);
      // These go first, as they free the compile's files.
      add(watched, 1, [this, &watched, result = end.result] { finish(watched, result); }, {watched.opening});
    }
  }

  /// A compile that cannot be read stops neither the build nor the others.
  Scheduler::TaskId add(const Watched& watched, double urgency, std::function<void()> work,
                        const std::vector<Scheduler::TaskId>& after) {
    const auto guarded = [this, &watched, work = std::move(work)] {
      try {
        work();
      } catch (const std::exception& failure) {
        const std::scoped_lock lock(mutex_);
        request_.on_note(fmt::format("{} will be compiled again: {}", watched.name.display(), failure.what()));
      }
    };
    return scheduler_.add({.run = guarded, .urgency = {urgency, 0}, .in_process = true}, after);
  }

  /// Clang reads the source while nvcc compiles it.
  void open(Watched& watched) const {
    if (cancellation_.requested())
      return;
    const bool reads_source = !request_.options.figures_only;
    watched.compilation = std::make_unique<Compilation>(
        *watched.context, makeInvocation(watched.start.command, {.line_info = reads_source}),
        spool_.filesOf(watched.start.id));
    watched.compilation->started_at = watched.start.at;
    if (reads_source)
      watched.source = indexIfPlanned(*watched.compilation);
  }

  void finish(Watched& watched, const ProcessResult& result) {
    const std::unique_ptr<Compilation> compilation = std::move(watched.compilation);
    const std::optional<SourceIndex> source = std::exchange(watched.source, std::nullopt);
    if (compilation && !compilation->refused() && result.succeeded() && !cancellation_.requested()) {
      const Manifest settings =
          builtManifest(settingsManifest(*watched.context, watched.name, compilation->invocation));
      UnitRecord record{.unit = Unit{.name = watched.name}};
      const UnitFiles files =
          readObserved(*compilation, watched.start.command, result, watched.start_ms, source, *record.unit);
      if (!disassemblyFailed(*record.unit->facts))
        record.cache_entry = cacheEntryOf(settings, *compilation, files);
      record.recipe = compilation->keep(Recipe{watched.start.command}.serialize());
      store_.recordUnit(compilation->takeRecord());
      const std::scoped_lock lock(mutex_);
      watched.key = settings.key();
      built_->records[watched.key] = std::move(record);
    }
    fs::remove_all(spool_.filesOf(watched.start.id));
  }

  /// Files the compile's record under the command that is kept in its place.
  void followCommand(const Watched& watched) {
    const Invocation invocation =
        makeInvocation(watched.if_folder_goes, {.line_info = !request_.options.figures_only});
    UnitRecord record = built_->records.at(watched.key);
    record.cache_entry.reset();
    built_->records[builtManifest(settingsManifest(*watched.context, watched.name, invocation)).key()] =
        std::move(record);
  }

  const Project& project_;
  Store& store_;
  const CaptureRequest& request_;
  Cancellation& cancellation_;
  const fs::path file_;
  const TemporaryFolder folder_;
  const Spool spool_{folder_.path()};
  Scheduler scheduler_{readingCapacity()};
  FileStates files_;

  // Only the task that watches the build adds to these.
  CapturedCommands commands_;
  std::vector<CompileCommand> failed_;
  std::map<fs::path, CompileContext> contexts_;
  std::map<std::string, Watched> watched_;

  std::mutex mutex_;
  std::shared_ptr<BuiltUnits> built_ = std::make_shared<BuiltUnits>();
};

} // namespace

CapturedBuild captureBuild(ProjectDatabase& database, CaptureRequest request, Cancellation& cancellation) {
  // As the analysis will have it, or that would take these results for those of other options.
  request.options.device_only = database.project().settings.device_only;
  return BuildWatcher(database, request, cancellation).run();
}

} // namespace culens

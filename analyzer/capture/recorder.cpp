#include "analyzer/capture/recorder.h"

#include "analyzer/analysis/analysis.h"
#include "analyzer/analysis/unit_job.h"
#include "analyzer/capture/build_compile.h"
#include "analyzer/compile/recipe.h"
#include "analyzer/store/run_claim.h"
#include "analyzer/store/run_edits.h"
#include "analyzer/support/machine.h"
#include "analyzer/support/own_process.h"

#include <algorithm>

namespace culens {
namespace {

/// The same for every file of a build, which each find it alone.
Project projectOf(const CompileCommand& command) {
  for (const fs::path& folder : {command.directory, command.file.parent_path()})
    if (Project project = openProject(folder);
        isWithin(command.file, project.root) && (project.settings_text || fs::exists(project.root / ".git")))
      return project;
  fs::path common = command.directory;
  while (!isWithin(command.file, common))
    common = common.parent_path();
  return {.root = common.has_relative_path() ? common : command.directory};
}

void noteMissingLink(Unit& unit) {
  for (Target& target : unit.facts.edit().targets)
    if (target.linkage != Linkage::whole && target.status != TargetStatus::failed)
      target.note =
          "not linked: a launcher does not see the device link; `culens capture` and `culens analyze` run it";
}

class Recorder {
public:
  Recorder(const RecordRequest& request, BuildCompile compile, Cancellation& cancellation)
      : request_(request), compile_(std::move(compile)), commands_(compile_.found.commands),
        project_(projectOf(commands_.front())), database_(request.database.value_or(project_.defaultDatabase())),
        cancellation_(cancellation) {}

  ProcessResult run() {
    std::ranges::transform(commands_, std::back_inserter(slots_),
                           [&](const CompileCommand& command) { return join(command); });
    const RunClaim claim(database_, slots_.front().run);
    if (!compile_.observable) {
      ProcessResult result =
          runProcess({request_.words}, {.cancellation = &cancellation_, .output_bytes = SIZE_MAX});
      save(result, [&](Store& store, CompileContext& context) { compileAgain(store, context); });
      return result;
    }
    const TemporaryFolder folder;
    const FileStates::Time started_at = FileStates::now();
    const ObservedCompile observation = observe(compile_, folder.path(), false, cancellation_);
    if (observation.spoiled)
      request_.on_fault("it failed with the options that recording adds");
    else
      save(observation.observed, [&](Store& store, CompileContext& context) {
        Compilation compilation(context, makeInvocation(commands_.front(), {.line_info = false}), folder.path());
        compilation.started_at = started_at;
        store.recordUnit(read(compilation, observation.observed));
      });
    return observation.shown;
  }

private:
  [[nodiscard]] BuildSlot join(const CompileCommand& command) const {
    prepareDatabaseFolder(database_);
    const std::string named = environmentValue("CULENS_BUILD_ID");
    const auto describe_run = [&] {
      RunInfo info = describeRun(project_.root);
      info.label = request_.label;
      info.jobs = usableCores();
      return info;
    };
    const BuildStep step{digestOf(project_.root.string() + (named.empty() ? surroundingBuild() : named)),
                         describe_run, project_.settings_text.value_or(""), nameUnder(project_.root, command.file),
                         outputOf(command)};

    Store store(database_, Database::Access::append);
    return joinBuild(store, step, [&](const std::string& file, const std::string& output) {
      return isFile(project_.root / file) && (output.empty() || isFile(output) || output == step.output);
    });
  }

  /// Nothing that goes wrong in `work` reaches the build.
  void save(const ProcessResult& compiler, const std::function<void(Store&, CompileContext&)>& work) const {
    const auto guarded = [&] {
      try {
        Store store(database_, Database::Access::append);
        FileStates files;
        CompileContext context(nullptr, files, project_.root,
                               {.device_only = !compile_.observable, .use_cache = false}, cancellation_);
        work(store, context);
        store.finishRun(slots_.front().run, slots_.front().run_age_ms + compiler.wall_ms + context.elapsedMs());
      } catch (const std::exception& failure) {
        request_.on_fault(failure.what());
      }
    };
    if (!cancellation_.requested() && !runIsolated(guarded))
      request_.on_fault("culens crashed");
  }

  [[nodiscard]] UnitRecord read(Compilation& compilation, const ProcessResult& observed) const {
    const BuildSlot& slot = slots_.front();
    Unit unit{.name = slot.name};
    readObserved(compilation, commands_.front(), observed, slot.run_age_ms,
                 request_.read_source ? indexIfPlanned(compilation) : std::nullopt, unit);
    noteMissingLink(unit);
    const Digest recipe = compilation.keep(Recipe{commands_.front()}.serialize());
    return {.slot = slot.slot, .unit = std::move(unit), .recipe = recipe, .blobs = compilation.takeRecord().blobs};
  }

  void compileAgain(Store& store, CompileContext& context) const {
    // One job, since the build has its own idea of how many may run.
    Scheduler scheduler({});
    std::deque<UnitJob> jobs;
    for (std::size_t index = 0; index < commands_.size(); ++index) {
      const auto on_end = [&store, slot = slots_[index].slot](UnitRecord record) {
        record.slot = slot;
        record.cache_entry.reset();
        if (record.unit) {
          record.unit->reason = "the build compiled it, in a way that takes a second compile to read";
          noteMissingLink(*record.unit);
        }
        store.recordUnit(record);
      };
      jobs.emplace_back(context, UnitRequest{slots_[index].name, commands_[index]},
                        UnitJob::Listener{.on_end = on_end})
          .schedule(scheduler);
    }
    scheduler.run();
  }

  const RecordRequest& request_;
  BuildCompile compile_;
  const std::vector<CompileCommand>& commands_;
  Project project_;
  fs::path database_;
  Cancellation& cancellation_;
  std::vector<BuildSlot> slots_;
};

} // namespace

std::optional<ProcessResult> recordCompile(const RecordRequest& request, Cancellation& cancellation) try {
  BuildCompile compile = readBuildCompile(request.words);
  for (const SkippedFile& skipped : compile.found.skipped)
    request.on_fault(fmt::format("{} looks like CUDA, but {}", skipped.file.string(), skipped.reason));
  if (compile.found.commands.empty())
    return std::nullopt;
  return Recorder(request, std::move(compile), cancellation).run();
} catch (const std::exception& failure) {
  request.on_fault(failure.what());
  return std::nullopt;
}

} // namespace culens

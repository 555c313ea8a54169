#include "analyzer/engine/engine.h"

#include "analyzer/engine/git.h"
#include "analyzer/engine/kernel_analysis.h"
#include "analyzer/engine/settings_file.h"
#include "analyzer/engine/version.h"
#include "analyzer/findings/assess.h"
#include "analyzer/support/error.h"
#include "analyzer/support/machine.h"
#include "analyzer/support/text.h"

#include <algorithm>

namespace culens {
namespace {

void requireTimeTrace(CompileContext& context, const fs::path& compiler) {
  const std::string version = context.toolkitVersionOf(compiler).value_or("");
  const std::vector<std::string_view> parts = split(version, '.');
  if (parts.size() > 1 &&
      std::pair(parseInteger(parts[0]), parseInteger(parts[1])) < std::pair(Figure(12), Figure(8)))
    throw Error("--trace needs CUDA 12.8 or later, and {} is {}", compiler.string(), version);
}

} // namespace

std::vector<Arch> parseArchs(const std::vector<std::string>& names) {
  std::vector<Arch> archs;
  for (const std::string& name : names) {
    const auto arch = parseArch(name);
    if (!arch)
      throw Error("'{}' is no architecture; write one such as sm_90, 90 or 9.0, and give nvcc's own words after "
                  "`--`, as in `-- -arch=native`",
                  name);
    if (std::ranges::count(archs, *arch) == 0)
      archs.push_back(*arch);
  }
  return archs;
}

Engine::Engine(const fs::path& folder, const std::optional<fs::path>& database)
    : project_(openProject(folder)), database_(database.value_or(project_.defaultDatabase())) {}

Store& Engine::store(Database::Access access) {
  const std::scoped_lock lock(mutex_);
  if (const auto writer = stores_.find(Database::Access::write); writer != stores_.end())
    return writer->second;
  if (access == Database::Access::write)
    prepareDatabaseFolder(database_);
  return stores_.try_emplace(access, database_, access).first->second;
}

/// A request with the settings filled in.
struct Engine::Job {
  Project project;
  UnitSelection selection;
  CompileOptions options;
  Capacity capacity;
  RunInfo info;
};

Engine::Job Engine::prepare(AnalyzeRequest request) const {
  Project project = project_;
  UnitSelection selection = selectUnits(request.units, project);
  // Sources outside the working folder's project bring their own settings.
  if (!project.settings_text && isFile(selection.root / settings_file_name)) {
    project = openProject(selection.root);
    selection = selectUnits(request.units, project);
  }
  std::ranges::for_each(selection.notes, request.on_note);

  const Settings& settings = project.settings;
  CompileOptions& options = request.options;
  if (options.archs.empty())
    options.archs = parseArchs(settings.archs);
  options.device_only = options.device_only || settings.device_only;
  if (!options.timeout_seconds)
    options.timeout_seconds = settings.timeout_seconds;
  const Capacity capacity = capacityFor(request.jobs ? request.jobs : settings.jobs, request.memory_bytes);

  RunInfo info = describeRun(selection.root);
  info.label = request.label;
  info.jobs = capacity.jobs;
  info.device_only = options.device_only;
  if (request.shard)
    info.shard = request.shard->name();
  return {std::move(project), std::move(selection), options, capacity, std::move(info)};
}

std::int64_t Engine::analyze(AnalyzeRequest request, Cancellation& cancellation) {
  const std::optional<Shard> shard = request.shard;
  const ProgressListener on_progress = request.on_progress;
  const Job job = prepare(std::move(request));
  CompileContext context(store(Database::Access::write), files_, job.selection.root, job.options, cancellation);
  if (job.options.trace)
    requireTimeTrace(context, job.selection.units.front().command.compiler);
  std::vector<int> shards;
  if (shard) {
    const auto history =
        shard->history ? std::make_unique<Store>(*shard->history, Database::Access::read) : nullptr;
    shards = assignShards(job.selection.units, job.project.settings, shard->count, history.get());
  }
  return runAnalysis(context, job.selection.units, job.info, job.project.settings_text.value_or(""), job.capacity,
                     on_progress, shards, shard.value_or(Shard()).index);
}

Assessment Engine::previewKernels(AnalyzeRequest request, const std::string& pattern, Cancellation& cancellation) {
  request.options.device_only = true;
  const Job job = prepare(request);
  CompileContext context(store(Database::Access::write), files_, job.selection.root, job.options, cancellation);
  Run run{job.info, job.project.settings_text.value_or(""),
          analyzeKernels(context, job.selection.units, pattern, job.capacity, request.on_progress)};
  run.info.wall_ms = context.elapsedMs();
  Assessment assessment = assessLoaded(std::move(run));
  assessment.preview = true;
  return assessment;
}

Tuning Engine::tune(const Run& run, const KernelResult& result, const TuneRequest& request,
                    Cancellation& cancellation, const ProgressListener& on_progress) {
  CompileContext context(store(), files_, run.info.root,
                         {.device_only = true, .timeout_seconds = request.timeout_seconds}, cancellation);
  return tuneKernel(context, run, result, request, on_progress);
}

std::int64_t Engine::resolveRun(const std::string& name) {
  std::vector<RunSummary> runs = store().listRuns();
  if (runs.empty())
    throw Error("{} holds no run yet; run `culens analyze` first", database_.string());
  if (name == "latest")
    return runs.front().info.id;
  std::ranges::stable_partition(runs, [](const RunSummary& run) { return run.info.complete; });
  const auto find = [&](const std::function<bool(const RunInfo&)>& matches) {
    const auto found = std::ranges::find_if(runs, matches, &RunSummary::info);
    return found != runs.end() ? Figure(found->info.id) : std::nullopt;
  };
  Figure id = find([&](const RunInfo& run) { return run.id == parseInteger(name); });
  if (!id)
    id = find([&](const RunInfo& run) { return run.label == name; });
  if (id)
    return *id;

  OptionalText commit = commitOf(project_.root, name);
  if (!commit)
    commit = commitOf(runs.front().info.root, name);
  constexpr std::size_t shortest_commit_prefix = 7;
  const auto is_of_commit = [&](const RunInfo& run) {
    return commit ? run.commit == commit
                  : name.size() >= shortest_commit_prefix && run.commit.value_or("").starts_with(name);
  };
  // The widest run stands for a revision, or a later look at one file would shrink the baseline.
  std::ranges::stable_sort(runs, std::greater(),
                           [](const RunSummary& run) { return std::pair(run.info.complete, run.counts.units); });
  // A run with uncommitted changes is not that revision.
  if (const Figure clean = find([&](const RunInfo& run) { return is_of_commit(run) && run.dirty != true; }))
    return *clean;
  if (const Figure dirty = find(is_of_commit))
    throw Error("{} was only analyzed with uncommitted changes; name that run by its id, {}", name, *dirty);
  if (commit)
    throw Error("no run is of {} (commit {}); check it out and run `culens analyze`", name,
                commit->substr(0, shortest_commit_prefix));
  throw Error("no run has the id, label or git revision '{}', and there is no such file; `culens runs` lists them",
              name);
}

Assessment Engine::assessLoaded(Run run) const {
  const Settings settings =
      project_.settings_text ? project_.settings : parseSettings(run.settings, settings_file_name);
  return assess(std::make_shared<const Run>(std::move(run)), settings);
}

} // namespace culens

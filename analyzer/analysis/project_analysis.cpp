#include "analyzer/analysis/project_analysis.h"

#include "analyzer/analysis/kernel_analysis.h"
#include "analyzer/analysis/provenance.h"
#include "analyzer/support/error.h"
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

/// A request with the settings filled in.
struct PreparedAnalysis {
  Project project;
  UnitSelection selection;
  CompileOptions options;
  Capacity capacity;
  RunInfo info;
};

PreparedAnalysis prepare(Project project, AnalyzeRequest request) {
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

} // namespace

std::int64_t analyzeProject(ProjectDatabase& database, FileStates& files, const AnalyzeRequest& request,
                            Cancellation& cancellation) {
  const std::optional<Shard>& shard = request.shard;
  PreparedAnalysis job = prepare(database.project(), request);
  Store& store = database.store(Database::Access::write);
  describeRequest(request, job.selection, job.project, store, job.info);
  CompileContext context(&store, files, job.selection.root, job.options, cancellation);
  if (job.options.trace)
    requireTimeTrace(context, job.selection.units.front().command.compiler);
  std::vector<int> shards;
  if (shard) {
    const auto history =
        shard->history ? std::make_unique<Store>(*shard->history, Database::Access::read) : nullptr;
    shards = assignShards(job.selection.units, job.project.settings, shard->count, history.get());
  }
  const std::int64_t run =
      runAnalysis(store, context, job.selection.units, job.info, job.project.settings_text.value_or(""),
                  job.capacity, request.on_progress, shards, shard.value_or(Shard()).index);
  if (job.info.dirty == false)
    confirmClean(store, run, job.info, job.selection);
  return run;
}

Assessment previewProjectKernels(ProjectDatabase& database, FileStates& files, AnalyzeRequest request,
                                 const std::string& pattern, Cancellation& cancellation) {
  request.options.device_only = true;
  const PreparedAnalysis job = prepare(database.project(), request);
  CompileContext context(&database.store(Database::Access::write), files, job.selection.root, job.options,
                         cancellation);
  Run run{job.info, job.project.settings_text.value_or(""),
          analyzeKernels(context, job.selection.units, pattern, job.capacity, request.on_progress)};
  run.info.wall_ms = context.elapsedMs();
  Assessment assessment = database.assessLoaded(std::move(run));
  assessment.preview = true;
  return assessment;
}

} // namespace culens

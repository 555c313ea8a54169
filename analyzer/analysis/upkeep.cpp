#include "analyzer/analysis/upkeep.h"

#include "analyzer/analysis/device_link.h"
#include "analyzer/project/settings_file.h"
#include "analyzer/store/merge.h"
#include "analyzer/store/run_edits.h"
#include "analyzer/stored/predicting.h"
#include "analyzer/support/error.h"

#include <algorithm>
#include <deque>

namespace culens {

std::vector<RunSummary> mergeDatabases(ProjectDatabase& runs, const std::vector<fs::path>& files,
                                       Cancellation& cancellation) {
  // All are opened first, so that a wrong name changes nothing.
  std::deque<Store> sources;
  for (const fs::path& file : files)
    if (resolvePath(file, fs::current_path()) != resolvePath(runs.databaseFile(), fs::current_path()) ||
        !isFile(file))
      sources.emplace_back(file, Database::Access::read);
  Store& store = runs.store(Database::Access::write);
  const FileLock in_use = lockAgainstPruning(store);
  std::set<std::int64_t> merged;
  std::set<std::int64_t> sharded;
  for (Store& source : sources) {
    const std::vector<std::int64_t> ids = mergeRuns(store, source);
    merged.insert(ids.begin(), ids.end());
    if (std::ranges::any_of(source.listRuns(), [](const RunSummary& run) { return run.info.shard.has_value(); }))
      sharded.insert(ids.begin(), ids.end());
  }
  std::vector<RunSummary> result = store.listRuns();
  std::erase_if(result, [&](const RunSummary& run) { return !merged.contains(run.info.id); });
  // Only the symbols show that a unit needs one of another target, and that one may have been in another shard.
  for (const auto& [run, counts] : result)
    if (run.complete && run.kind == RunKind::merge && sharded.contains(run.id)) {
      FileStates states;
      CompileContext context(&store, states, run.root, {.figures_only = run.figures_only}, cancellation);
      const Settings settings = parseSettings(store.loadRun(run.id).settings, settings_file_name);
      linkRun(store, context, run.id, settings, capacityFor({}, {}));
      // So may the launch of one of its kernels.
      predictRun(store, context, run.id, settings, capacityFor({}, {}));
    }
  return result;
}

Pruned pruneDatabase(ProjectDatabase& runs, const PruneRequest& request) {
  Store& store = runs.store();
  const FileLock alone = lockAgainstPruning(store, FileLock::Kind::exclusive);
  if (!alone.held())
    throw Error("an analysis is writing to {}; prune when it has ended", runs.databaseFile().string());
  return pruneStore(store, request);
}

fs::path writeStartingSettings(const Project& project) {
  const fs::path file = project.root / settings_file_name;
  if (project.settings_text)
    throw Error("{} is there already; edit it, or remove it first", file.string());
  const auto commands = findCompileDatabase(project.root);
  writeFile(file, fmt::format(R"(# Settings for culens. All are optional, and flags on the command line beat them.

[analyze]
{}compile_commands = "{}"
# arch = ["sm_80", "sm_90"]      # In place of each command's own targets.
# flags = ["-DNDEBUG"]           # Added to each command.
# device_only = true             # Leave out the host steps.

# [compatibility]
# gpus = ["A100", "H100"]        # A kernel that cannot run on one of these is an error.

# [[launch]]                     # For a launch whose size is only known at run time.
# kernel = "gemm<*>"
# block = 256

[rules]
# low-occupancy = "off"          # Or "info", "warning" or "error".
)",
                              commands ? "" : "# ",
                              commands ? nameUnder(project.root, *commands) : "build/compile_commands.json"));
  return file;
}

} // namespace culens

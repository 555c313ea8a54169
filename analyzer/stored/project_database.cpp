#include "analyzer/stored/project_database.h"

#include "analyzer/findings/assess.h"
#include "analyzer/git/git.h"
#include "analyzer/project/settings_file.h"
#include "analyzer/support/error.h"
#include "analyzer/support/text.h"

#include <algorithm>

namespace culens {

ProjectDatabase::ProjectDatabase(const fs::path& folder, const std::optional<fs::path>& database)
    : project_(openProject(folder)), database_(database.value_or(project_.defaultDatabase())) {}

Store& ProjectDatabase::store(Database::Access access) {
  const std::scoped_lock lock(mutex_);
  if (const auto writer = stores_.find(Database::Access::write); writer != stores_.end())
    return writer->second;
  if (access == Database::Access::write)
    prepareDatabaseFolder(database_);
  return stores_.try_emplace(access, database_, access).first->second;
}

std::int64_t ProjectDatabase::resolveRun(const std::string& name) {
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

Assessment ProjectDatabase::assessLoaded(Run run) const {
  const Settings settings =
      project_.settings_text ? project_.settings : parseSettings(run.settings, settings_file_name);
  return assess(std::make_shared<const Run>(std::move(run)), settings);
}

} // namespace culens

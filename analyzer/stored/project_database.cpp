#include "analyzer/stored/project_database.h"

#include "analyzer/findings/assess.h"
#include "analyzer/project/settings_file.h"
#include "analyzer/stored/git_revisions.h"
#include "analyzer/support/error.h"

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

RunChoice ProjectDatabase::chooseRun(const std::string& name, const RunInfo* head) {
  const std::vector<RunSummary> runs = store().listRuns();
  if (runs.empty())
    throw Error("{} holds no run yet; run `culens analyze` first", database_.string());
  // The sources may lie in another checkout than the working folder.
  GitRevisions revisions({project_.root, runs.front().info.root});
  return culens::chooseRun(runs, name, head, revisions);
}

Settings ProjectDatabase::settingsFor(const Run& run) const {
  return project_.settings_text ? project_.settings : parseSettings(run.settings, settings_file_name);
}

Assessment ProjectDatabase::assessLoaded(Run run) const {
  const Settings settings = settingsFor(run);
  const bool later_launches = project_.settings_text && !haveSameLaunches(*project_.settings_text, run.settings);
  Assessment assessment = assess(std::make_shared<const Run>(std::move(run)), settings);
  assessment.later_launches = later_launches;
  return assessment;
}

} // namespace culens

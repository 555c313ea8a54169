#pragma once

#include "analyzer/model/assessment.h"
#include "analyzer/project/project.h"
#include "analyzer/store/store.h"

#include <map>
#include <mutex>

namespace culens {

/// One project and the database of its runs. Several threads may use it at once.
class ProjectDatabase {
public:
  /// `database` takes the place of the project's own. Nothing is opened until it is needed.
  ProjectDatabase(const fs::path& folder, const std::optional<fs::path>& database);

  /// The run that a name means, as `chooseRun` in query/run_choice.h picks it.
  [[nodiscard]] RunChoice chooseRun(const std::string& name, const RunInfo* head = nullptr);
  [[nodiscard]] std::int64_t resolveRun(const std::string& name) { return chooseRun(name).id; }
  /// With occupancy and findings by today's culens.toml, or by that of the run where there is none.
  [[nodiscard]] Assessment assessRun(std::int64_t run, RunLoading loading = {}) {
    return assessLoaded(store().loadRun(run, loading));
  }
  [[nodiscard]] Assessment assessLoaded(Run run) const;
  [[nodiscard]] Settings settingsFor(const Run& run) const;

  [[nodiscard]] const Project& project() const { return project_; }
  [[nodiscard]] const fs::path& databaseFile() const { return database_; }
  /// Opens the database. For reading it has to exist.
  [[nodiscard]] Store& store(Database::Access access = Database::Access::read);

private:
  Project project_;
  fs::path database_;
  std::mutex mutex_;
  std::map<Database::Access, Store> stores_;
};

} // namespace culens

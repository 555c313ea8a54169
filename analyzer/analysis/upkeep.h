#pragma once

// Joining and trimming databases, and starting a project's settings.

#include "analyzer/store/prune.h"
#include "analyzer/stored/project_database.h"
#include "analyzer/support/cancellation.h"

namespace culens {

/// Merges the databases into the runs's, and returns the runs that they hold there, newest first.
std::vector<RunSummary> mergeDatabases(ProjectDatabase& runs, const std::vector<fs::path>& files,
                                       Cancellation& cancellation);

/// Throws while an analysis is writing, which may rely on cache entries that would go.
Pruned pruneDatabase(ProjectDatabase& runs, const PruneRequest& request);

/// Writes a culens.toml with what is found in the project and the other settings as comments. Returns its path.
fs::path writeStartingSettings(const Project& project);

} // namespace culens

#pragma once

// Notes in a run how it is made, so that an experiment or a look at one file is never taken for its commit.

#include "analyzer/analysis/project_analysis.h"

namespace culens {

/// Fills in what needs no compile command: the options that were added, and the paths that were named.
void describeOptions(const AnalyzeRequest& request, const fs::path& root, RunInfo& info);
/// Fills in the configuration, the options that the command line added, and the part of the project.
void describeRequest(const AnalyzeRequest& request, const UnitSelection& selection, const Project& project,
                     Store& store, RunInfo& info);

/// Marks a run of a clean checkout as having uncommitted changes if the checkout changed during the run, or if the
/// run compiled files that git could track and does not. Those in the build folder are taken to be generated.
void confirmClean(Store& store, std::int64_t run, const RunInfo& at_start, const UnitSelection& selection);

} // namespace culens

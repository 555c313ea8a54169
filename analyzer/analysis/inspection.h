#pragma once

// Reading device code out of files that are already built. Only a PTX file needs a toolkit.

#include "analyzer/stored/project_database.h"
#include "analyzer/support/cancellation.h"

namespace culens {

struct InspectRequest {
  std::vector<fs::path> paths; ///< Files and folders.
  OptionalText label;
  bool record = true;     ///< Without it the database is not opened, and the run has no id.
  bool keep_code = false; ///< Store the cubins and the PTX too.
  std::function<void(const std::string&)> on_note = [](const std::string&) {};
};

/// A file that was named has to hold device code and be whole, or nothing is recorded. In a folder, other files
/// are passed over, and a damaged one is a failed unit.
[[nodiscard]] Assessment inspectBinaries(ProjectDatabase& runs, const InspectRequest& request,
                                         Cancellation& cancellation);

} // namespace culens

#pragma once

// Which files an inspection reads.

#include "analyzer/support/files.h"

#include <functional>

namespace culens {

struct InspectedFile {
  fs::path file;
  bool named = false; ///< As opposed to found in a folder.
};

/// Each file once, however many names it has. In a folder, hidden folders are left out, and so are objects whose
/// device code another of the files was linked from; `on_note` is told of those.
[[nodiscard]] std::vector<InspectedFile> filesToInspect(const std::vector<fs::path>& paths,
                                                        const std::function<void(const std::string&)>& on_note);

/// Whether the path is a binary, a PTX file or a folder with no CUDA source in it.
[[nodiscard]] bool canInspect(const fs::path& path);

} // namespace culens

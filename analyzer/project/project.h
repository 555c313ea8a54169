#pragma once

#include "analyzer/model/settings.h"
#include "analyzer/support/files.h"

namespace culens {

inline constexpr const char* settings_file_name = "culens.toml";

struct Project {
  fs::path root;
  OptionalText settings_text; ///< Absent if the root has no culens.toml.
  Settings settings;

  [[nodiscard]] fs::path defaultDatabase() const { return root / ".culens" / "culens.db"; }
};

/// The project that `folder` lies in. Its root is the nearest folder with a culens.toml or a .git, else the
/// nearest with a .culens, else `folder` itself.
[[nodiscard]] Project openProject(const fs::path& folder);

/// The folder that these files are named from in results. It follows the sources, not the working folder, so that
/// two checkouts give the same names wherever culens is started.
[[nodiscard]] fs::path sourceRootOf(const std::vector<fs::path>& files, const Project& project);

/// Creates the database's folder. `.culens` is made to ignore itself in git.
void prepareDatabaseFolder(const fs::path& database);

} // namespace culens

#include "analyzer/project/project.h"

#include "analyzer/project/settings_file.h"
#include "analyzer/support/error.h"

#include <algorithm>
#include <set>

namespace culens {
namespace {

constexpr std::int64_t max_settings_bytes = 1 << 20;

std::optional<fs::path> nearestWith(fs::path folder, std::initializer_list<const char*> markers) {
  for (;; folder = folder.parent_path()) {
    if (std::ranges::any_of(markers,
                            [&](const char* name) { return isFile(folder / name) || isFolder(folder / name); }))
      return folder;
    if (!folder.has_relative_path())
      return std::nullopt;
  }
}

std::optional<fs::path> markedRoot(const fs::path& folder) {
  return nearestWith(folder, {settings_file_name, ".git"});
}

} // namespace

Project openProject(const fs::path& folder) {
  const fs::path start = resolvePath(folder, fs::current_path());
  Project project{.root = markedRoot(start).value_or(nearestWith(start, {".culens"}).value_or(start))};
  if (const fs::path file = project.root / settings_file_name; isFile(file)) {
    project.settings_text = readFile(file, max_settings_bytes);
    project.settings = parseSettings(*project.settings_text, file.string());
  }
  return project;
}

fs::path sourceRootOf(const std::vector<fs::path>& files, const Project& project) {
  const auto files_within = [&](const fs::path& root) {
    return static_cast<std::size_t>(
        std::ranges::count_if(files, [&](const fs::path& file) { return isWithin(file, root); }));
  };
  std::set<fs::path> folders;
  for (const fs::path& file : files)
    folders.insert(file.parent_path());
  // Submodules and fetched dependencies have roots of their own, with fewer of the files.
  std::set<fs::path> roots;
  for (const fs::path& folder : folders)
    if (const auto root = markedRoot(folder))
      roots.insert(*root);
  if (!roots.empty())
    return std::ranges::max(roots, {}, files_within);
  if (files_within(project.root) == files.size())
    return project.root;
  fs::path common = *folders.begin();
  while (files_within(common) < files.size())
    common = common.parent_path();
  return common;
}

void prepareDatabaseFolder(const fs::path& database) {
  const fs::path folder = fs::absolute(database).parent_path();
  std::error_code error;
  fs::create_directories(folder, error);
  if (error)
    throw Error("cannot make the folder {}: {}; put the database elsewhere with --db", folder.string(),
                error.message());
  if (folder.filename() == ".culens" && !isFile(folder / ".gitignore"))
    writeFile(folder / ".gitignore", "*\n");
}

} // namespace culens

#include "analyzer/stored/circumstances.h"

#include "analyzer/git/git.h"
#include "analyzer/project/settings_file.h"
#include "analyzer/support/digest.h"
#include "analyzer/support/text.h"

#include <algorithm>
#include <functional>

namespace culens {
namespace {

bool describesABuild(const std::string& file) {
  constexpr std::array patterns{
      "CMakeLists.txt", "*.cmake",  "CMake*Presets.json",   "*akefile", "*.mk", "meson.build", "BUILD", "*.bazel",
      "*.bzl",          "setup.py", "compile_commands.json"};
  return std::ranges::any_of(patterns, [name = fs::path(file).filename().string()](const char* pattern) {
    return matchesWildcard(pattern, name);
  });
}

/// A file that is gone is left out, as a build may remove those that it generates.
std::vector<std::string> editedSources(const Run& run, const fs::path& root) {
  std::map<std::string, std::optional<Digest>> on_disk;
  std::set<std::string> edited;
  for (const Unit& unit : run.units)
    for (const SourceFile& source : unit.facts->sources) {
      const auto [entry, is_new] = on_disk.try_emplace(source.file);
      if (is_new && isFile(root / source.file))
        entry->second = digestOfFile(root / source.file);
      if (entry->second && entry->second != source.text)
        edited.insert(source.file);
    }
  return {edited.begin(), edited.end()};
}

std::vector<std::string> editedBuildFiles(const RunInfo& run, const fs::path& root) {
  std::vector<std::string> files;
  if (run.commit && run.dirty == false)
    files = filesChangedBetween(root, *run.commit, std::nullopt).value_or(files);
  std::erase_if(files, std::not_fn(describesABuild));
  return files;
}

std::vector<std::string> newFilesLeftOut(const RunInfo& base, const Run& head, const fs::path& root) {
  if (!base.commit || !head.info.commit || head.info.part)
    return {};
  std::set<std::string> files =
      filesAddedBetween(root, *base.commit, head.info.dirty == true ? std::nullopt : head.info.commit, "*.cu");
  for (const Unit& unit : head.units) {
    files.erase(unit.name.file);
    for (const SourceFile& source : unit.facts->sources)
      files.erase(source.file);
  }
  return {files.begin(), files.end()};
}

} // namespace

Circumstances circumstancesOf(const Comparison& comparison, const Project& project, bool is_latest) {
  const Run& head = *comparison.head->run;
  if (head.info.kind == RunKind::inspection)
    return {};
  // A run of a past commit, or of another machine, was made in a copy of the project.
  const bool is_in_place = fs::path(head.info.root).is_absolute() && isFolder(head.info.root);
  const fs::path root = is_in_place ? fs::path(head.info.root) : project.root;
  Circumstances found{.new_files_left_out = newFilesLeftOut(comparison.base->run->info, head, root)};
  if (is_latest) {
    (is_in_place ? found.edited_since : found.differs_in) = editedSources(head, root);
    std::ranges::move(editedBuildFiles(head.info, root), std::back_inserter(found.differs_in));
  }
  if (const fs::path own = root / settings_file_name;
      root != project.root && isFile(own) &&
      digestOfFile(own) != digestOf(project.settings_text.value_or(head.settings)))
    found.settings_not_applied = own.string();
  return found;
}

} // namespace culens

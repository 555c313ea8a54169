#include "analyzer/live/live_project.h"

#include "analyzer/store/latest_units.h"
#include "analyzer/support/error.h"
#include "analyzer/toolchain/discovery.h"

#include <algorithm>
#include <set>

namespace culens {
namespace {

constexpr std::size_t max_commands_of_a_file = 4;
constexpr std::size_t max_recorded_units = 64;
constexpr int max_entries_searched = 5000;

std::optional<fs::path> compileCommandsOf(const Project& project, const std::optional<fs::path>& found) {
  const OptionalText& configured = project.settings.compile_commands;
  const std::optional<fs::path> path = found || !configured ? found : project.root / *configured;
  if (!path)
    return findCompileDatabase(project.root);
  return isFile(*path) || isFolder(*path) || path->extension() == ".json" ? compileDatabaseAt(*path)
                                                                          : *path / "compile_commands.json";
}

std::string configurationStamp(const fs::path& folder, const LiveProject& known,
                               const std::optional<fs::path>& found) {
  return stampOf(folder / settings_file_name) + "|" + stampOf(known.project.root / settings_file_name) + "|" +
         stampOf(compileCommandsOf(known.project, found).value_or(""));
}

void readUnits(LiveProject& live) {
  try {
    UnitSelection selection = selectUnits({.compile_commands = live.compile_commands}, live.project);
    live.root = selection.root;
    live.units = std::move(selection.units);
  } catch (const Error&) {
    // One that is only for the host code, as written for clangd, is no mistake.
    if (!readCompileDatabase(*live.compile_commands).commands.empty())
      throw;
    live.compile_commands.reset();
  }
}

/// A unit for a file that has no command: with that of the nearest file that has one, or with none.
UnitRequest improvisedUnit(const LiveProject& live, const fs::path& file) {
  const Settings& settings = live.project.settings;
  const auto nearness = [&](const UnitRequest& unit) {
    return std::distance(file.begin(), std::ranges::mismatch(file, unit.command.file).in1);
  };
  CompileCommand command{.directory = live.project.root, .arguments = settings.flags};
  if (!live.units.empty())
    command = std::ranges::max_element(live.units, {}, nearness)->command;
  else
    command.compiler =
        settings.compiler ? locateCompiler(*settings.compiler, live.project.root) : defaultCompiler();
  std::erase_if(command.arguments,
                [&](const std::string& word) { return resolvePath(word, command.directory) == command.file; });
  command.file = file;
  return {{nameUnder(live.root, file)}, std::move(command)};
}

/// Without a compile database: the .cu files that are open, or lie near the top of the project.
std::vector<UnitRequest> looseUnits(const LiveProject& live, const fs::path& header,
                                    const std::vector<OpenFile>& open) {
  std::set<fs::path> files;
  for (const OpenFile& file : open)
    if (hasCudaExtension(file.path) && isWithin(file.path, live.root))
      files.insert(file.path);
  for (const fs::path& folder : std::set{header.parent_path(), live.root}) {
    std::error_code error;
    fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, error);
    for (int seen = 0; entry != end(entry) && seen < max_entries_searched; entry.increment(error), ++seen)
      if (entry->path().filename().string().starts_with('.'))
        entry.disable_recursion_pending();
      else if (hasCudaExtension(entry->path()))
        files.insert(resolvePath(entry->path(), "/"));
  }
  files.erase(header);
  std::vector<UnitRequest> units;
  units.reserve(files.size());
  for (const fs::path& file : files)
    units.push_back(improvisedUnit(live, file));
  return units;
}

std::vector<UnitName> recordedUsers(const LiveProject& live, const fs::path& header) {
  try {
    Store store(live.database, Database::Access::read);
    return unitsWithKernelsIn(store, nameUnder(live.root, header));
  } catch (const Error&) {
    return {}; // A damaged history is reported when a unit is looked up in it.
  }
}

void bindHeader(const OpenFile& file, const std::vector<OpenFile>& open, std::size_t header_units,
                FileBinding& binding) {
  const LiveProject& live = *binding.project;
  const std::vector<UnitRequest> loose =
      live.units.empty() ? looseUnits(live, file.path, open) : std::vector<UnitRequest>();
  const std::vector<UnitRequest>& units = live.units.empty() ? loose : live.units;
  std::vector<const UnitRequest*> users = includersOf(file.path, units);
  std::map<UnitName, std::size_t> recorded; // With their ranks.
  for (const UnitName& name : recordedUsers(live, file.path))
    recorded.emplace(name, recorded.size());
  const std::set<const UnitRequest*> includers(users.begin(), users.end());
  // The history also knows of an #include that is written with a macro.
  for (const UnitRequest& unit : units)
    if (recorded.contains(unit.name) && !includers.contains(&unit))
      users.push_back(&unit);
  const auto is_open = [&](const UnitRequest* unit) {
    return std::ranges::count(open, unit->command.file, &OpenFile::path) > 0;
  };
  std::ranges::stable_sort(users, {}, [&](const UnitRequest* unit) {
    const auto known = recorded.find(unit->name);
    return std::tuple(known == recorded.end(), !is_open(unit), known != recorded.end() ? known->second : 0);
  });
  binding.includers = users.size();
  const std::size_t wanted = file.has_kernels ? header_units : 1;
  for (const UnitRequest* unit : users) {
    const bool has_its_kernels = recorded.contains(unit->name);
    const bool is_worth_it = has_its_kernels || recorded.empty();
    if (is_open(unit) || (is_worth_it && binding.compiled.size() < wanted))
      binding.compiled.push_back(*unit);
    else if (has_its_kernels && binding.recorded.size() < max_recorded_units)
      binding.recorded.push_back(*unit);
  }
}

FileBinding bindFile(const std::shared_ptr<const LiveProject>& live, const OpenFile& file,
                     const std::vector<OpenFile>& open, std::size_t header_units) {
  FileBinding binding{live};
  for (const UnitRequest& unit : live->units)
    if (unit.command.file == file.path && binding.compiled.size() < max_commands_of_a_file)
      binding.compiled.push_back(unit);
  const bool is_lone_source = live->units.empty() && hasCudaExtension(file.path);
  try {
    if (binding.compiled.empty() && !is_lone_source && (file.is_cuda || file.has_device_code))
      bindHeader(file, open, header_units, binding);
    if (binding.compiled.empty() && file.is_cuda)
      binding.compiled.push_back(improvisedUnit(*live, file.path));
  } catch (const Error& failure) {
    binding.problem = failure.what();
  }
  return binding;
}

} // namespace

bool LiveProject::needsTrust() const {
  return compile_commands || project.settings.compiler || !project.settings.flags.empty();
}

std::optional<FileBinder::Place> FileBinder::placeOf(const OpenFile& file) const {
  const auto& folders = choices_.workspace_folders;
  const auto workspace =
      std::ranges::find_if(folders, [&](const fs::path& folder) { return isWithin(file.path, folder); });
  if (choices_.compile_commands && (workspace != folders.end() || folders.empty()))
    return Place{folders.empty() ? file.path.parent_path() : *workspace, choices_.compile_commands};
  for (fs::path folder = file.path; folder.has_relative_path();) {
    folder = folder.parent_path();
    if (isFile(folder / settings_file_name))
      return Place{folder};
    if (const auto found = findCompileDatabase(folder))
      return Place{folder, found};
  }
  // A header outside the workspace, such as the toolkit's, was opened to be read.
  if (workspace == folders.end() && !folders.empty() && !hasCudaExtension(file.path))
    return std::nullopt;
  return Place{workspace != folders.end() ? *workspace : file.path.parent_path()};
}

void FileBinder::refresh(const Place& place, Loaded& loaded) const {
  if (loaded.project && loaded.stamp == configurationStamp(place.folder, *loaded.project, place.compile_commands))
    return;
  loaded = {};
  LiveProject live{.project = {.root = place.folder}};
  try {
    live.project = openProject(place.folder);
    live.root = live.project.root;
    live.archs = parseArchs(live.project.settings.archs);
    live.database = choices_.database.value_or(live.project.defaultDatabase());
    // The settings' own choice beats a database that was only come across.
    const bool is_configured = live.project.settings.compile_commands && !choices_.compile_commands;
    live.compile_commands = compileCommandsOf(live.project, is_configured ? std::nullopt : place.compile_commands);
    // Before the reading, so that a change during it is not missed.
    loaded.stamp = configurationStamp(place.folder, live, place.compile_commands);
    if (live.compile_commands)
      readUnits(live);
  } catch (const Error& failure) {
    loaded.problem = failure.what();
  }
  loaded.project = std::make_shared<const LiveProject>(std::move(live));
}

std::vector<FileBinding> FileBinder::bind(const std::vector<OpenFile>& files, const LiveChoices& choices) {
  if (std::exchange(choices_, choices) != choices)
    projects_.clear();
  // Which units stand for a header depends on what else is open.
  if (std::exchange(files_, files) != files)
    for (auto& entry : projects_)
      entry.second.bindings.clear();

  std::vector<FileBinding> bindings;
  std::set<Place> in_use;
  for (const OpenFile& file : files) {
    const std::optional<Place> place = placeOf(file);
    if (!place) {
      bindings.emplace_back();
      continue;
    }
    Loaded& loaded = projects_[*place];
    if (in_use.insert(*place).second)
      refresh(*place, loaded);
    const fs::path& database = loaded.project->database;
    // A reader leaves an empty log behind; only one with something in it is news.
    std::error_code no_log;
    const fs::path log = database.string() + "-wal";
    const bool has_log = fs::file_size(log, no_log) > 0 && !no_log;
    const std::string history = stampOf(database) + (has_log ? stampOf(log) : "");
    FileBinding& binding = loaded.bindings[file];
    if (!binding.project || binding.history != history) {
      binding = loaded.problem ? FileBinding{.project = loaded.project,
                                             .problem = file.is_cuda ? loaded.problem : std::nullopt}
                               : bindFile(loaded.project, file, files, choices.header_units);
      binding.history = history;
      binding.serial = ++serial_;
    }
    bindings.push_back(binding);
  }
  std::erase_if(projects_, [&](const auto& entry) { return !in_use.contains(entry.first); });
  return bindings;
}

} // namespace culens

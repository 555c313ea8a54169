#include "analyzer/project/unit_selection.h"

#include "analyzer/formats/triton_metadata.h"
#include "analyzer/support/error.h"
#include "analyzer/support/text.h"
#include "analyzer/toolchain/discovery.h"
#include "analyzer/toolchain/driver.h"

#include <algorithm>
#include <map>

namespace culens {
namespace {

std::vector<fs::path> existingPaths(const std::vector<fs::path>& paths) {
  std::vector<fs::path> resolved;
  for (const fs::path& path : paths) {
    resolved.push_back(resolvePath(path, fs::current_path()));
    if (!isFile(resolved.back()) && !isFolder(resolved.back()))
      throw Error("there is no file {}; check its spelling, and put compiler flags after `--`", path.string());
  }
  return resolved;
}

std::optional<fs::path> databaseFor(const UnitQuery& query, const Project& project) {
  if (query.compile_commands)
    return query.compile_commands;
  // Files with flags are a whole command.
  if (!query.paths.empty() && !query.flags.empty())
    return std::nullopt;
  if (project.settings.compile_commands)
    return project.root / *project.settings.compile_commands;
  return findCompileDatabase(project.root);
}

bool isTritonPtx(const fs::path& file) {
  const fs::path metadata = fs::path(file).replace_extension(".json");
  return isPtxFile(file) && isFile(metadata) && parseTritonMetadata(readFile(metadata));
}

std::vector<fs::path> cudaFilesIn(const fs::path& path) {
  if (!isFolder(path))
    return {path};
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry :
       fs::recursive_directory_iterator(path, fs::directory_options::skip_permission_denied))
    if ((hasCudaExtension(entry.path()) || isTritonPtx(entry.path())) && isFile(entry.path()))
      files.push_back(resolvePath(entry.path(), "/"));
  if (files.empty())
    throw Error("there is no .cu file under {}", path.string());
  std::ranges::sort(files);
  return files;
}

bool holds(const std::vector<CompileCommand>& commands, const fs::path& path) {
  return std::ranges::any_of(commands,
                             [&](const CompileCommand& command) { return isWithin(command.file, path); });
}

/// Names each command. A file's second and later commands are numbered, and exact repeats are dropped.
std::vector<UnitRequest> nameUnits(std::vector<CompileCommand> commands, const fs::path& root) {
  std::vector<UnitRequest> units;
  std::map<fs::path, std::vector<std::size_t>> by_file;
  for (CompileCommand& command : commands) {
    std::vector<std::size_t>& earlier = by_file[command.file];
    if (std::ranges::any_of(earlier, [&](std::size_t index) { return units[index].command == command; }))
      continue;
    earlier.push_back(units.size());
    UnitName name{nameUnder(root, command.file)};
    if (earlier.size() > 1)
      name.variant = std::to_string(earlier.size());
    units.push_back({std::move(name), std::move(command)});
  }
  return units;
}

/// NVRTC refuses an expression that the file does not know, so each file gets those whose name is in its text.
std::vector<std::string> nameExpressionFlags(const fs::path& file, const Settings& settings) {
  const std::string text = readFile(file);
  std::vector<std::string> flags;
  for (const std::string& expression : settings.name_expressions)
    if (contains(text, trim(split(split(expression, '<').front(), ':').back())))
      flags.push_back(std::string(name_expression_flag) + expression);
  return flags;
}

void completeCommands(std::vector<UnitRequest>& units, const UnitQuery& query, const Project& project) {
  const Settings& settings = project.settings;
  std::map<std::pair<std::string, fs::path>, fs::path> located;
  for (auto& [name, command] : units) {
    std::pair<std::string, fs::path> wanted{command.compiler, command.directory};
    if (query.compiler)
      wanted = {*query.compiler, fs::current_path()};
    else if (settings.compiler)
      wanted = {*settings.compiler, project.root};
    fs::path& compiler = located[wanted];
    if (compiler.empty())
      compiler = wanted.first.empty() ? defaultCompiler() : locateCompiler(wanted.first, wanted.second);
    const Driver& driver = driverOf(compiler, command.file);
    if (const Driver& own = driverOf(command.compiler); !command.arguments.empty() && &own != &driver) {
      if (&own != &nvccDriver())
        throw Error(
            "the command for {} is Clang's, and only nvcc's are translated; give the file with flags after `--`",
            name.display());
      command.arguments = driver.translate(command);
    }
    command.compiler = driver.traits.takes_ptx ? locatePtxas(compiler) : compiler;
    const auto append = [&words = command.arguments](const std::vector<std::string>& flags) {
      words.insert(words.end(), flags.begin(), flags.end());
    };
    // Those of the settings are for source code.
    if (!driver.traits.takes_ptx)
      append(settings.flags);
    append(query.flags);
    if (&driver == &nvrtcDriver())
      append(nameExpressionFlags(command.file, settings));
  }
}

} // namespace

UnitSelection selectUnits(const UnitQuery& query, const Project& project) {
  const std::vector<fs::path> paths = existingPaths(query.paths);
  const auto is_wanted = [&](const fs::path& file) {
    return paths.empty() || std::ranges::any_of(paths, [&](const fs::path& path) { return isWithin(file, path); });
  };
  UnitSelection selection;
  CompileDatabase database;
  if (const auto path = databaseFor(query, project)) {
    database = readCompileDatabase(*path);
    selection.compile_commands = database.path;
  } else if (paths.empty()) {
    throw Error(
        "nothing to analyze: name .cu files, or a build folder that has a compile_commands.json with -p, or "
        "run your build once as in `culens capture make`");
  }
  std::erase_if(database.skipped, [&](const SkippedFile& skipped) { return !is_wanted(skipped.file); });
  for (const SkippedFile& skipped : database.skipped)
    selection.notes.push_back(fmt::format("left out {}, which looks like CUDA: {}",
                                          nameUnder(project.root, skipped.file), skipped.reason));

  // Flags in the settings are written for the root, those on the command line for the working folder.
  const fs::path directory = query.flags.empty() ? project.root : resolvePath(".", fs::current_path());
  for (const fs::path& path : paths) {
    if (holds(database.commands, path))
      continue;
    if (query.compile_commands && !isPtxFile(path))
      throw Error("{} has no CUDA command for {}; {}", database.path.string(), path.string(),
                  isFolder(path) || hasCudaExtension(path) ? "leave out -p to compile it with flags of your own"
                                                           : "for a header, name a .cu file that includes it");
    if (selection.compile_commands && !isPtxFile(path))
      selection.notes.push_back(fmt::format("{} is not in {}, so it is compiled without the project's flags",
                                            path.string(), database.path.string()));
    for (const fs::path& file : cudaFilesIn(path))
      database.commands.push_back({.file = file, .directory = directory});
  }
  if (database.commands.empty() && !database.skipped.empty())
    throw Error("{} has no command that culens can take, and {}; `culens capture` sees what a build really runs",
                database.path.string(), selection.notes.front());
  if (database.commands.empty())
    throw Error("{} has no command that compiles CUDA; is the project configured with CUDA on?",
                database.path.string());

  // Names come from the whole database, so that they stay the same however it is narrowed.
  std::vector<fs::path> files;
  std::ranges::transform(database.commands, std::back_inserter(files), &CompileCommand::file);
  selection.root = sourceRootOf(files, project);
  selection.units = nameUnits(std::move(database.commands), selection.root);
  selection.narrowed =
      std::erase_if(selection.units, [&](const UnitRequest& unit) { return !is_wanted(unit.command.file); }) > 0;
  completeCommands(selection.units, query, project);
  return selection;
}

std::vector<Arch> parseArchs(const std::vector<std::string>& names) {
  std::vector<Arch> archs;
  const auto add = [&](const Arch& arch) {
    if (std::ranges::count(archs, arch) == 0)
      archs.push_back(arch);
  };
  for (const std::string& name : names) {
    // CMake divides a list with semicolons, and PyTorch with those or blanks.
    std::string list = lowercase(name);
    if (!parseArch(list))
      std::ranges::replace_if(list, [](char c) { return c == ' ' || c == ','; }, ';');
    const bool is_blank = list.find_first_not_of(';') == std::string::npos;
    for (std::string_view word : split(list, ';')) {
      if (word.empty() && !is_blank)
        continue;
      const bool with_ptx = word.ends_with("+ptx");
      word.remove_suffix(with_ptx ? 4 : 0);
      const auto arch = parseArch(word);
      if (!arch)
        throw Error("'{}' is no architecture; write one such as sm_90, 90 or 9.0, and give nvcc's own words after "
                    "`--`, as in `-- -arch=native`",
                    contains(list, ";") ? word : name);
      add(*arch);
      if (with_ptx)
        add({arch->number, arch->suffix, true});
    }
  }
  return archs;
}

} // namespace culens

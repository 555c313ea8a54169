#include "analyzer/capture/spool.h"

#include "analyzer/capture/build_compile.h"
#include "analyzer/capture/capture_protocol.h"
#include "analyzer/compile/recipe.h"
#include "analyzer/support/machine.h"
#include "analyzer/support/text.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

namespace culens {
namespace {

constexpr const char* library_name = "libculens-capture.so";

// A start is the values of `flagVariableNames`, each ended by NUL, and then a recipe. An end is the wall time in
// milliseconds, a line break and the messages; it is empty for a compile that left nothing to read.

std::string startText(const CompileCommand& command) {
  std::string text;
  for (const char* name : flagVariableNames())
    text += environmentValue(name) + '\0';
  return text + Recipe{command}.serialize();
}

CompileCommand commandIn(std::string_view text) {
  std::map<std::string, std::string> changed;
  for (const char* name : flagVariableNames()) {
    const std::string_view value = text.substr(0, text.find('\0'));
    text.remove_prefix(std::min(text.size(), value.size() + 1));
    if (value != environmentValue(name))
      changed[name] = value;
  }
  CompileCommand command = Recipe::deserialize(text).command;
  addVariablesAsFlags(command, changed);
  return command;
}

ProcessResult resultIn(const std::string& text) {
  std::string_view rest = text;
  const Figure wall_ms = consumeInteger(rest);
  if (!wall_ms || !consumePrefix(rest, "\n"))
    return {.code = 1};
  return {.errors = std::string(rest), .wall_ms = static_cast<double>(*wall_ms)};
}

/// A build system's trial of the compiler is no part of the project.
bool isTrial(const CompileCommand& command) {
  return std::ranges::any_of(command.directory / command.file.relative_path(), [](const fs::path& part) {
    return part == "CMakeTmp" || part == "CMakeScratch" || part == "meson-private" || part == "conftest.cu" ||
           part == "CMakeCUDACompilerId.cu";
  });
}

std::vector<fs::path> filesIn(const fs::path& folder, const char* extension) {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder))
    if (entry.path().extension() == extension)
      files.push_back(entry.path());
  std::ranges::sort(files);
  return files;
}

std::string before(const std::string& item, const char* variable) {
  const std::string rest = environmentValue(variable);
  return rest.empty() ? item : item + ":" + rest;
}

} // namespace

std::optional<Spool> Spool::takeFromEnvironment() {
  const std::string folder = environmentValue(capture_variable);
  unsetenv(capture_variable);
  return folder.empty() ? std::nullopt : std::optional(Spool(folder));
}

EnvironmentChanges Spool::open(bool line_info) const {
  fs::path library = helperFolder() / library_name;
  if (!isFile(library))
    throw Error("{} is missing; it is part of culens and has to stay at that place beside the program",
                library.string());
  const auto is_unfit = [](const fs::path& path) {
    return path.string().find_first_of(" :") != std::string::npos;
  };
  if (is_unfit(library))
    fs::create_symlink(std::exchange(library, folder_ / library_name), folder_ / library_name);
  if (is_unfit(library))
    throw Error("LD_PRELOAD cannot hold a path with a blank or a colon; set TMPDIR to a folder that has neither");
  fs::create_symlink(fs::read_symlink("/proc/self/exe"), folder_ / capture_program_name);
  for (const char* name : {"files", "news"})
    fs::create_directory(folder_ / name);
  if (line_info)
    writeFile(folder_ / "line-info", "");
  return {{capture_variable, folder_},
          {"LD_PRELOAD", before(library, "LD_PRELOAD")},
          // A hit of ccache starts no compiler.
          {"CCACHE_DISABLE", "1"},
          // A program with the address sanitizer otherwise refuses to start behind a preloaded library.
          {"ASAN_OPTIONS", before("verify_asan_link_order=0", "ASAN_OPTIONS")}};
}

Spool::News Spool::collect() const {
  News news;
  // The ends are listed first, so that each one's start is among the starts.
  for (const fs::path& file : filesIn(folder_ / "news", ".end")) {
    news.ends.push_back({file.stem(), resultIn(readFile(file))});
    fs::remove(file);
  }
  for (const fs::path& file : filesIn(folder_ / "news", ".start")) {
    news.starts.push_back({file.stem(), commandIn(readFile(file)), Surroundings::lookAt(file).changed_at,
                           isFolder(filesOf(file.stem()))});
    fs::remove(file);
  }
  return news;
}

void Spool::post(const std::string& name, std::string_view bytes) const {
  const fs::path draft = folder_ / "news" / (name + ".draft");
  writeFile(draft, bytes);
  fs::rename(draft, folder_ / "news" / name);
}

std::optional<ProcessResult> Spool::report(const RecordRequest& request, Cancellation& cancellation) const {
  std::optional<ProcessResult> shown;
  try {
    const BuildCompile compile = readBuildCompile(request.words);
    std::string id;
    for (int index = 0; const CompileCommand& command : compile.found.commands) {
      if (isTrial(command))
        return std::nullopt;
      id = fmt::format("{:020}-{}-{:04}", FileStates::now().count(), getpid(), index++);
      if (compile.observable)
        fs::create_directory(filesOf(id));
      post(id + ".start", startText(command));
    }
    if (!compile.observable)
      return std::nullopt;
    const auto [observed, own, spoiled] =
        observe(compile, filesOf(id), isFile(folder_ / "line-info"), cancellation);
    shown = own;
    // After one that culens spoiled, the command is still good for a compile of its own.
    if (!spoiled)
      post(id + ".end", observed.succeeded()
                            ? fmt::format("{:.0f}\n{}{}", observed.wall_ms, observed.output, observed.errors)
                            : "");
  } catch (const std::exception& failure) {
    request.on_fault(failure.what());
  }
  return shown;
}

} // namespace culens

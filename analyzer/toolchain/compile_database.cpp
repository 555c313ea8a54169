#include "analyzer/toolchain/compile_database.h"

#include "analyzer/support/error.h"
#include "analyzer/support/process.h"
#include "analyzer/support/text.h"

#include <clang/Tooling/JSONCompilationDatabase.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <set>
#include <utility>

namespace culens {
namespace {

using Json = nlohmann::json;

constexpr std::int64_t max_database_bytes = std::int64_t{512} << 20;
constexpr int max_nesting = 32;
constexpr std::string_view database_name = "compile_commands.json";
constexpr std::string_view ninja_file_name = "build.ninja";

/// The entries with only the keys that Clang's loader knows: it rejects a whole database for one that it does not.
std::string standardEntries(std::string_view text, const fs::path& path) {
  Json entries = Json::array();
  const auto keep = [&](int depth, Json::parse_event_t event, Json& value) {
    if (depth > max_nesting)
      throw Error("{} nests more than {} deep; it is no compile database", path.string(), max_nesting);
    // Taken out at once: after each object, the parser reads through the whole list that holds it.
    if (depth == 1 && event == Json::parse_event_t::object_end) {
      entries.push_back(std::exchange(value, Json::object()));
      return false;
    }
    return event != Json::parse_event_t::key || value == "directory" || value == "file" || value == "command" ||
           value == "arguments";
  };
  Json rest;
  try {
    rest = Json::parse(withoutByteOrderMark(text), keep);
  } catch (const Json::exception& failure) {
    const std::string_view reason = failure.what();
    throw Error("{} is not valid JSON in UTF-8:{}", path.string(), reason.substr(reason.find(']') + 1));
  }
  if (!rest.is_array() || !rest.empty())
    throw Error("{} is no compile database: it should hold a list of commands", path.string());
  for (std::size_t index = 0; index < entries.size(); ++index) {
    Json& entry = entries[index];
    const auto is_text = [&](const char* key) { return entry.contains(key) && entry[key].is_string(); };
    if (!is_text("directory") || !is_text("file") || !(is_text("command") || entry.contains("arguments")))
      throw Error(R"(entry {} of {} needs "directory", "file", and "command" or "arguments")", index + 1,
                  path.string());
    entry["directory"] = (path.parent_path() / entry["directory"].get<std::string>()).string();
  }
  return entries.dump(-1, ' ', false, Json::error_handler_t::replace);
}

/// Ninja prints its commands and runs none of them.
std::string askNinja(const fs::path& file) {
  const ProcessResult ninja =
      runProcess({{"ninja", "-f", file.filename(), "-t", "compdb", "-x"}, file.parent_path()},
                 {.timeout = std::chrono::minutes(5), .output_bytes = max_database_bytes});
  if (ninja.ending == ProcessResult::Ending::not_started)
    throw Error("reading {} takes ninja, which is not on PATH; install it, as with `pip install ninja`",
                file.string());
  if (!ninja.succeeded())
    throw Error("`ninja -t compdb` {} for {}: {}", ninja.describeEnding(), file.string(),
                trim(std::string_view(ninja.errors).substr(0, ninja.errors.find('\n'))));
  return ninja.output;
}

} // namespace

CompileDatabase readCompileDatabase(const fs::path& path) {
  const fs::path file = fs::absolute(compileDatabaseAt(path));
  if (!isFile(file))
    throw Error("no compile database at {}; CMake writes one with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON, and for any "
                "other build there is `culens capture`, as in `culens capture make`",
                file.string());
  return parseCompileDatabase(file.extension() == ".ninja" ? askNinja(file) : readFile(file, max_database_bytes),
                              file);
}

CompileDatabase parseCompileDatabase(std::string_view text, const fs::path& path) {
  const std::string entries = standardEntries(text, path);
  std::string reason;
  const auto loaded = clang::tooling::JSONCompilationDatabase::loadFromBuffer(
      entries, reason, clang::tooling::JSONCommandLineSyntax::Gnu);
  if (!loaded)
    throw Error("{} is no compile database: {}", path.string(), reason);

  CompileDatabase database{.path = path};
  for (const clang::tooling::CompileCommand& entry : loaded->getAllCompileCommands()) {
    CudaCompiles found =
        findCudaCompiles(entry.CommandLine, entry.Directory, resolvePath(entry.Filename, entry.Directory));
    std::ranges::move(found.commands, std::back_inserter(database.commands));
    std::ranges::move(found.skipped, std::back_inserter(database.skipped));
  }
  std::set<fs::path> named;
  std::erase_if(database.skipped, [&](const SkippedFile& skipped) { return !named.insert(skipped.file).second; });
  return database;
}

std::string compileDatabaseText(const std::vector<CompileCommand>& commands) {
  Json entries = Json::array();
  for (const CompileCommand& command : commands) {
    std::vector<std::string> words = command.arguments;
    words.insert(words.begin(), command.compiler);
    entries.push_back(
        {{"directory", command.directory.string()}, {"file", command.file.string()}, {"arguments", words}});
  }
  return entries.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

fs::path compileDatabaseAt(const fs::path& path) {
  if (!isFolder(path))
    return path;
  return !isFile(path / database_name) && isFile(path / ninja_file_name) ? path / ninja_file_name
                                                                         : path / database_name;
}

std::optional<fs::path> findCompileDatabase(const fs::path& root) {
  const fs::path captured = root / captured_commands_name;
  std::error_code ignored;
  for (const char* folder : {".", "build", "builddir", "out", "build/Release", "cmake-build-release"})
    if (const fs::path candidate = root / folder / database_name;
        isFile(candidate) &&
        (!isFile(captured) || fs::last_write_time(captured, ignored) < fs::last_write_time(candidate, ignored)))
      return candidate.lexically_normal();
  return isFile(captured) ? std::optional(captured.lexically_normal()) : std::nullopt;
}

} // namespace culens

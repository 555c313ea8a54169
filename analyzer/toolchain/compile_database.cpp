#include "analyzer/toolchain/compile_database.h"

#include "analyzer/support/error.h"
#include "analyzer/support/text.h"
#include "analyzer/toolchain/driver.h"
#include "analyzer/toolchain/nvcc_options.h"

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

/// The entries with only the keys that Clang's loader knows: it rejects a whole database for one that it does not.
std::string standardEntries(const fs::path& path) {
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
    rest = Json::parse(readFile(path, max_database_bytes), keep);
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

/// Not one of the runs that nvcc or Clang's own driver starts, which Bear records too.
bool isClangCudaCompile(const clang::tooling::CompileCommand& entry, const std::string& program) {
  const OptionalText language = argumentValue(entry.CommandLine, "-x");
  const auto has = [&](const char* word) { return std::ranges::count(entry.CommandLine, word) > 0; };
  return &driverOf(program) == &clangDriver() && !has("-cc1") && !has("-E") && !has("--cuda-host-only") &&
         (language ? language == "cuda" : hasCudaExtension(entry.Filename) || has("-xcuda"));
}

bool isNvcc(const std::string& program) {
  return contains(lowercase(fs::path(program).filename().string()), "nvcc");
}

bool isHostCompiler(const std::string& program) {
  const std::string name = fs::path(program).filename();
  return contains(name, "clang") || contains(name, "++") || contains(name, "gcc") || contains(name, "hipcc") ||
         name == "cc";
}

} // namespace

bool isCompilerLauncher(const std::string& word) {
  const std::string name = fs::path(word).filename();
  return name == "ccache" || name == "sccache" || name == "distcc" || name == "icecc" || name == "buildcache" ||
         name == "culens" || word == "record";
}

bool compilesCuda(const CompileCommand& command) {
  NvccOptions options;
  try {
    options = parseNvccOptions(command.arguments, command.directory);
  } catch (const Error&) {
    // The unit reports this when it is compiled. Until then, only its name can tell.
    return hasCudaExtension(command.file) || std::ranges::count(command.arguments, "cu") > 0;
  }
  const NvccOption* mode = options.last(OptionRole::mode);
  if (mode != nullptr && (mode->name == "--preprocess" || contains(mode->name, "dependencies")))
    return false;
  const NvccOption* language = options.last(OptionRole::language);
  return language != nullptr ? language->value == "cu" : hasCudaExtension(command.file);
}

bool hasCudaExtension(const fs::path& file) { return lowercase(file.extension().string()) == ".cu"; }

CompileDatabase readCompileDatabase(const fs::path& path) {
  CompileDatabase database{.path = fs::absolute(isFolder(path) ? path / database_name : path)};
  if (!isFile(database.path))
    throw Error(
        "no compile database at {}; CMake writes one with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON, and Bear with "
        "`bear -- make`",
        database.path.string());
  const std::string entries = standardEntries(database.path);
  std::string reason;
  const auto loaded = clang::tooling::JSONCompilationDatabase::loadFromBuffer(
      entries, reason, clang::tooling::JSONCommandLineSyntax::Gnu);
  if (!loaded)
    throw Error("{} is no compile database: {}", database.path.string(), reason);

  for (const clang::tooling::CompileCommand& entry : loaded->getAllCompileCommands()) {
    const auto program = std::ranges::find_if_not(entry.CommandLine, isCompilerLauncher);
    if (program == entry.CommandLine.end())
      continue;
    const bool by_nvcc = isNvcc(*program) || (hasCudaExtension(entry.Filename) && !isHostCompiler(*program));
    const bool by_clang = isClangCudaCompile(entry, *program);
    if (!by_nvcc && !by_clang && !hasCudaExtension(entry.Filename))
      continue;
    CompileCommand command{resolvePath(entry.Filename, entry.Directory),
                           resolvePath(entry.Directory, "/"),
                           *program,
                           {program + 1, entry.CommandLine.end()}};
    if (!by_nvcc && !by_clang)
      database.other_compilers.push_back(command.file);
    else if (by_clang || compilesCuda(command))
      database.commands.push_back(std::move(command));
  }
  // Bear also records the host compiler runs that nvcc starts.
  std::set<fs::path> compiled;
  for (const CompileCommand& command : database.commands)
    compiled.insert(command.file);
  std::erase_if(database.other_compilers, [&](const fs::path& file) { return compiled.contains(file); });
  return database;
}

std::optional<fs::path> findCompileDatabase(const fs::path& root) {
  for (const char* folder : {".", "build", "builddir", "out", "build/Release", "cmake-build-release"})
    if (const fs::path candidate = root / folder / database_name; isFile(candidate))
      return candidate.lexically_normal();
  return std::nullopt;
}

} // namespace culens

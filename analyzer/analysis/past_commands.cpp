#include "analyzer/analysis/past_commands.h"

#include "analyzer/git/git.h"
#include "analyzer/support/digest.h"
#include "analyzer/support/text.h"
#include "analyzer/toolchain/nvcc_options.h"

#include <nlohmann/json.hpp>

namespace culens {
namespace {

/// The flag and the list of paths of an option that names headers; no flag for any other.
std::pair<std::string, std::string> headerPathsOf(const NvccOption& option) {
  for (const auto& [name, flag] : {std::pair("--include-path", "-I"), std::pair("--system-include", "-isystem"),
                                   std::pair("--pre-include", "-include")})
    if (option.name == name)
      return {flag, option.value};
  return {};
}

} // namespace

PastCommands::PastCommands(const PastCheckout& checkout, std::vector<UnitRequest> units)
    : checkout_(checkout), units_(std::move(units)) {}

fs::path PastCommands::moved(const fs::path& path) {
  if (!isWithin(path, checkout_.original()))
    return path;
  const auto [entry, is_new] = tracked_.try_emplace(path);
  // Asked in the nearest folder, so that a submodule answers for its own files.
  if (is_new)
    entry->second = isFolder(path) ? isTracked(path, ".") : isTracked(path.parent_path(), path.filename());
  return entry->second ? checkout_.counterpartOf(path) : path;
}

std::vector<std::string> PastCommands::argumentsOf(const CompileCommand& command) {
  const auto move = [&](std::string_view spelled) {
    const fs::path path = resolvePath(spelled, command.directory);
    // What is not there, such as a header to be found on the include path, stays as it is.
    return isFile(path) || isFolder(path) ? moved(path).string() : std::string(spelled);
  };
  std::vector<std::string> words{command.compiler};
  const NvccOptions parsed = parseNvccOptions(command.arguments, command.directory);
  for (const NvccOption& option : parsed.options) {
    if (const auto [flag, paths] = headerPathsOf(option); !flag.empty()) {
      for (const std::string_view path : split(paths, ','))
        words.insert(words.end(), {flag, move(path)});
    } else if (option.role == OptionRole::input) {
      words.push_back(move(option.words.front()));
    } else if (option.file_text.find_first_of("\"\\") != std::string::npos) {
      // Quotes mean something else in an options file.
      const fs::path file = checkout_.scratch() / (digestOf(option.file_text) + ".rsp");
      writeFile(file, option.file_text + "\n");
      words.insert(words.end(), {"--options-file", file});
    } else {
      words.insert(words.end(), option.words.begin(), option.words.end());
    }
  }
  if (!parsed.has(OptionRole::input))
    words.insert(words.end(), {"-c", moved(command.file)});
  return words;
}

std::vector<UnitName> PastCommands::unitsPossiblyIn(const std::string& commit) const {
  const auto files = filesOf(checkout_.original(), commit);
  std::vector<UnitName> names;
  for (const auto& [name, command] : units_) {
    fs::path path = command.file.lexically_relative(checkout_.original());
    while (files && !path.empty() && !files->contains(path.string()))
      path = path.parent_path();
    if (!path.empty())
      names.push_back(name);
  }
  return names;
}

std::vector<UnitName> PastCommands::units() {
  std::vector<UnitName> names;
  for (const auto& [name, command] : units_)
    if (moved(command.file) != command.file && isFile(moved(command.file)))
      names.push_back(name);
  return names;
}

std::string PastCommands::database() {
  nlohmann::json entries = nlohmann::json::array();
  for (const auto& [name, command] : units_)
    if (const fs::path file = moved(command.file); file != command.file && isFile(file)) {
      const fs::path directory = moved(command.directory);
      entries.push_back({{"directory", (isFolder(directory) ? directory : command.directory).string()},
                         {"file", file.string()},
                         {"arguments", argumentsOf(command)}});
    }
  return entries.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

} // namespace culens

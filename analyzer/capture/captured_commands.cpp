#include "analyzer/capture/captured_commands.h"

#include "analyzer/support/error.h"
#include "analyzer/support/text.h"
#include "analyzer/toolchain/nvcc_options.h"

#include <algorithm>

namespace culens {
namespace {

std::vector<std::string> withoutOptionsFiles(const CompileCommand& command) try {
  if (!isNvcc(command.compiler))
    return withResponseFiles(command);
  std::vector<std::string> words;
  for (const NvccOption& option : parseNvccOptions(command.arguments, command.directory).options)
    words.insert(words.end(), option.words.begin(), option.words.end());
  return words;
} catch (const Error&) {
  return command.arguments;
}

} // namespace

CompileCommand detached(const CompileCommand& command) {
  CompileCommand moved{command.file, command.file.parent_path(), command.compiler, withoutOptionsFiles(command)};
  const auto absolute = [&](std::string_view path) {
    return path.starts_with('/') ? std::string(path) : resolvePath(path, command.directory).string();
  };
  bool names_path = false;
  for (std::string& word : moved.arguments) {
    std::string_view rest = word;
    if (std::exchange(names_path,
                      contains(" -I -isystem -iquote --include-path --system-include -o ", " " + word + " ")) ||
        (!word.starts_with('-') && isFile(command.directory / word)))
      word = absolute(word);
    else if (!names_path && (consumePrefix(rest, "-I") || consumePrefix(rest, "-isystem=") ||
                             consumePrefix(rest, "--include-path=") || consumePrefix(rest, "--system-include=")))
      word = word.substr(0, word.size() - rest.size()) + absolute(rest);
  }
  return moved;
}

CapturedCommands::CapturedCommands(const std::vector<CompileCommand>& earlier) {
  for (const CompileCommand& command : earlier) {
    std::vector<Entry>& entries = by_file_[command.file];
    entries.push_back({command, {}, outputOf(command), true});
  }
}

OptionalText CapturedCommands::add(const CompileCommand& command, CompileCommand if_folder_goes) {
  std::vector<Entry>& entries = by_file_[command.file];
  const fs::path output = outputOf(command);
  auto place = std::ranges::find(entries, output, &Entry::output);
  // An output that has gone, as in a build folder that was renamed, will not be made again.
  if (place == entries.end())
    place = std::ranges::find_if(entries,
                                 [](const Entry& entry) { return entry.is_earlier && !isFile(entry.output); });
  if (place == entries.end())
    place = entries.emplace(entries.end());
  *place = {command, std::move(if_folder_goes), output};
  return place == entries.begin() ? OptionalText() : std::to_string(place - entries.begin() + 1);
}

void CapturedCommands::remove(const CompileCommand& command) {
  std::erase_if(by_file_[command.file], [&](const Entry& entry) { return entry.command == command; });
}

std::vector<CompileCommand> CapturedCommands::list() const {
  std::vector<CompileCommand> commands;
  for (const auto& [file, entries] : by_file_)
    for (const Entry& entry : entries)
      if (isFile(file) && (!entry.is_earlier || isFolder(entry.command.directory)))
        commands.push_back(isFolder(entry.command.directory) ? entry.command : entry.if_folder_goes);
  return commands;
}

std::vector<fs::path> CapturedCommands::removedSources() const {
  std::vector<fs::path> files;
  for (const auto& [file, entries] : by_file_)
    if (!isFile(file) && !std::ranges::all_of(entries, &Entry::is_earlier))
      files.push_back(file);
  return files;
}

} // namespace culens

#include "analyzer/capture/captured_commands.h"

#include <algorithm>

namespace culens {

CapturedCommands::CapturedCommands(std::vector<CompileCommand> earlier) {
  for (CompileCommand& command : earlier) {
    std::vector<Entry>& entries = by_file_[command.file];
    fs::path output = outputOf(command);
    entries.push_back({std::move(command), std::move(output), true});
  }
}

OptionalText CapturedCommands::add(const CompileCommand& command) {
  std::vector<Entry>& entries = by_file_[command.file];
  const fs::path output = outputOf(command);
  auto place = std::ranges::find(entries, output, &Entry::output);
  // An output that has gone, as in a build folder that was renamed, will not be made again.
  if (place == entries.end())
    place = std::ranges::find_if(entries,
                                 [](const Entry& entry) { return entry.is_earlier && !isFile(entry.output); });
  if (place == entries.end())
    place = entries.emplace(entries.end());
  *place = {command, output};
  return place == entries.begin() ? OptionalText() : std::to_string(place - entries.begin() + 1);
}

void CapturedCommands::remove(const CompileCommand& command) {
  std::erase_if(by_file_[command.file], [&](const Entry& entry) { return entry.command == command; });
}

std::vector<CompileCommand> CapturedCommands::list() const {
  std::vector<CompileCommand> commands;
  for (const auto& [file, entries] : by_file_)
    for (const Entry& entry : entries)
      if (isFile(file) && isFolder(entry.command.directory))
        commands.push_back(entry.command);
  return commands;
}

} // namespace culens

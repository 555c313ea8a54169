#include "analyzer/git/commit_notes.h"

#include "analyzer/support/process.h"
#include "analyzer/support/text.h"

namespace culens {

std::map<std::string, CommitNote> readCommitNotes(const fs::path& folder,
                                                  const std::vector<std::string>& commits) {
  std::map<std::string, CommitNote> notes;
  if (commits.empty() || !isFolder(folder))
    return notes;
  Command command{.arguments = {"git", "rev-list", "--no-walk", "--ignore-missing", "--encoding=UTF-8",
                                "--date=format-local:%Y-%m-%dT%H:%M:%SZ", "--format=%cd%x00%an%x00%s",
                                "--end-of-options"},
                  .directory = folder,
                  .environment = {{"TZ", "UTC"}, {"GIT_DIR", {}}}};
  command.arguments.insert(command.arguments.end(), commits.begin(), commits.end());
  const ProcessResult result = runProcess(command, {.timeout = std::chrono::seconds(10)});
  std::string_view commit;
  for (std::string_view line : splitLines(result.output)) {
    if (consumePrefix(line, "commit "))
      commit = line;
    else if (const std::vector<std::string_view> parts = split(line, '\0'); parts.size() == 3)
      notes[std::string(commit)] = {std::string(parts[2]), std::string(parts[1]), std::string(parts[0])};
  }
  return notes;
}

} // namespace culens

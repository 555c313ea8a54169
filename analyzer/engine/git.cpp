#include "analyzer/engine/git.h"

#include "analyzer/support/process.h"
#include "analyzer/support/text.h"

namespace culens {
namespace {

OptionalText askGit(const fs::path& folder, std::vector<std::string> words) {
  // `git status` would otherwise refresh the index, which is a write into the user's tree.
  words.insert(words.begin(), {"git", "--no-optional-locks"});
  ProcessResult result =
      runProcess({.arguments = words, .directory = folder}, {.timeout = std::chrono::seconds(30)});
  return result.succeeded() ? OptionalText(std::move(result.output)) : std::nullopt;
}

} // namespace

void describeCheckout(const fs::path& folder, RunInfo& info) {
  const OptionalText status = askGit(folder, {"status", "--porcelain=v2", "--branch", "--untracked-files=no"});
  if (!status)
    return;
  info.dirty = false;
  for (std::string_view line : splitLines(*status)) {
    if (!line.starts_with('#'))
      info.dirty = true;
    else if (consumePrefix(line, "# branch.oid ") && line != "(initial)")
      info.commit = line;
    else if (consumePrefix(line, "# branch.head ") && line != "(detached)")
      info.branch = line;
  }
}

OptionalText commitOf(const fs::path& folder, const std::string& revision) {
  const OptionalText id =
      askGit(folder, {"rev-parse", "--verify", "--quiet", "--end-of-options", revision + "^{commit}"});
  return id ? OptionalText(trim(*id)) : std::nullopt;
}

} // namespace culens

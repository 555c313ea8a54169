#include "lsp/state/trust.h"

#include "analyzer/support/digest.h"
#include "analyzer/support/error.h"
#include "analyzer/support/machine.h"

#include <algorithm>

namespace culens::lsp {
namespace {

/// A file for each project, so that two editors cannot lose each other's answers. Empty if there is no home.
fs::path answerFile(const fs::path& root) {
  fs::path state = environmentValue("XDG_STATE_HOME");
  if (!state.is_absolute())
    state = fs::path(environmentValue("HOME")) / ".local/state";
  return state.is_absolute() ? state / "culens/trust" / digestOf(root.native()) : "";
}

std::string answerText(const fs::path& root, bool trusted) {
  return fmt::format("{} {}\n", trusted ? "trusted" : "refused", root.string());
}

} // namespace

std::optional<bool> Trust::of(const fs::path& root, const std::vector<fs::path>& workspace_folders) const {
  const bool in_workspace =
      std::ranges::any_of(workspace_folders, [&](const fs::path& folder) { return isWithin(root, folder); });
  if (everything)
    return true;
  if (of_workspace && (in_workspace || !*of_workspace))
    return of_workspace;
  if (const auto answer = answers_.find(root); answer != answers_.end())
    return answer->second;
  const fs::path file = answerFile(root);
  return isFile(file) ? std::optional(readFile(file) == answerText(root, true)) : std::nullopt;
}

void Trust::remember(const fs::path& root, bool trusted) {
  answers_[root] = trusted;
  const fs::path file = answerFile(root);
  if (file.empty())
    throw Error("the answer cannot be remembered, since neither XDG_STATE_HOME nor HOME is set");
  fs::create_directories(file.parent_path());
  writeFile(file, answerText(root, trusted));
}

} // namespace culens::lsp

#include "analyzer/git/past_checkout.h"

#include "analyzer/git/git.h"
#include "analyzer/support/error.h"
#include "analyzer/support/text.h"

#include <fmt/chrono.h>

#include <algorithm>

namespace culens {
namespace {

std::vector<PastCommit> listCommits(const fs::path& folder, std::int64_t most,
                                    const std::vector<std::string>& rest) {
  std::vector<std::string> words{"rev-list", "--first-parent", "--format=%H %ct %s",
                                 fmt::format("--max-count={}", most), "--end-of-options"};
  words.insert(words.end(), rest.begin(), rest.end());
  const std::string listing = runGit(folder, words);
  std::vector<PastCommit> commits;
  for (std::string_view line : splitLines(listing)) {
    if (line.starts_with("commit ") || line.empty())
      continue;
    const std::string id(line.substr(0, line.find(' ')));
    line.remove_prefix(id.size());
    const std::time_t time = consumeInteger(line).value_or(0);
    commits.push_back({id, fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(time)), std::string(trim(line))});
  }
  return commits;
}

void checkOut(const fs::path& original, const fs::path& copy, const std::string& commit) {
  if (!isFolder(copy / ".git")) {
    // `git clone --shared` copies a shallow repository in place of borrowing from it, and then lacks commits.
    runGit(copy.parent_path(), {"init", "--quiet", "--template=", copy});
    const fs::path store = resolvePath(trim(runGit(original, {"rev-parse", "--git-common-dir"})), original);
    writeFile(copy / ".git/objects/info/alternates", (store / "objects").string() + "\n");
    if (isFile(store / "shallow"))
      writeFile(copy / ".git/shallow", readFile(store / "shallow"));
  }
  runGit(copy, {"checkout", "--quiet", "--force", "--detach", commit});
  if (!isFile(copy / ".gitmodules"))
    return;
  const std::string listing = runGit(copy, {"ls-tree", "-r", "-z", "HEAD"});
  for (std::string_view entry : split(listing, '\0')) {
    if (!consumePrefix(entry, "160000 commit "))
      continue;
    const std::string pinned(entry.substr(0, entry.find('\t')));
    const std::string_view path = entry.substr(pinned.size() + 1);
    if (!fs::exists(original / path / ".git"))
      continue;
    if (!commitOf(original / path, pinned))
      throw Error("the submodule {} lacks commit {}; fetch its history", path, pinned);
    checkOut(original / path, copy / path, pinned);
  }
}

} // namespace

std::vector<PastCommit> commitsIn(const fs::path& folder, const std::string& range,
                                  const std::vector<std::string>& touching, std::int64_t most) {
  std::vector<std::string> words{range, "--"};
  words.insert(words.end(), touching.begin(), touching.end());
  std::vector<PastCommit> commits = listCommits(folder, most, words);
  if (commits.empty())
    throw Error("{} holds no commit{}; write a range as OLD..NEW", range,
                touching.empty() ? "" : " that touches those paths");
  if (const auto parent = contains(range, "..") || range.ends_with("^!")
                              ? commitOf(folder, commits.back().id + "^")
                              : std::nullopt)
    commits.push_back(listCommits(folder, 1, {*parent, "--"}).at(0));
  std::ranges::reverse(commits);
  return commits;
}

PastCheckout::PastCheckout(const fs::path& folder)
    : original_(resolvePath(splitLines(runGit(folder, {"rev-parse", "--show-toplevel"})).at(0), folder)),
      copy_(resolvePath(folder_.path(), "/") / "checkout") {}

void PastCheckout::moveTo(const std::string& commit) { checkOut(original_, copy_, commit); }

fs::path PastCheckout::counterpartOf(const fs::path& path) const {
  return path == original_ ? copy_ : copy_ / path.lexically_relative(original_);
}

} // namespace culens

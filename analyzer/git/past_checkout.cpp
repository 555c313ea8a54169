#include "analyzer/git/past_checkout.h"

#include "analyzer/git/git.h"
#include "analyzer/support/error.h"
#include "analyzer/support/machine.h"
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

fs::path gitPath(const fs::path& repository, const std::vector<std::string>& question) {
  return resolvePath(splitLines(runGit(repository, question)).at(0), repository);
}

/// What the copy needs to fetch objects as the repository would: a partial clone's files, or a submodule's older
/// commit. It can hold a token, so it goes to git through the environment and is not written down.
EnvironmentChanges settingsForFetching(const fs::path& original) {
  const std::string listing = runGit(original, {"config", "--local", "--includes", "--list", "-z"});
  EnvironmentChanges environment;
  std::int64_t count = parseInteger(environmentValue("GIT_CONFIG_COUNT")).value_or(0);
  for (const std::string_view entry : split(listing, '\0')) {
    const std::string_view key = entry.substr(0, entry.find('\n'));
    if (std::ranges::none_of(std::array{"remote.", "http.", "url.", "credential.", "lfs.", "core.sshcommand"},
                             [&](const char* start) { return key.starts_with(start); }))
      continue;
    environment[fmt::format("GIT_CONFIG_KEY_{}", count)] = key;
    environment[fmt::format("GIT_CONFIG_VALUE_{}", count++)] =
        key.size() < entry.size() ? entry.substr(key.size() + 1) : "true";
  }
  environment["GIT_CONFIG_COUNT"] = std::to_string(count);
  environment["GIT_TERMINAL_PROMPT"] = "0";
  return environment;
}

/// A file of Git LFS that cannot be had stays a pointer, which matters only if a compiler reads it. Where the user
/// has fetched none, none is downloaded.
void tolerateMissingLargeFiles(const fs::path& store, const fs::path& copy) {
  runGit(copy, {"config", "filter.lfs.required", "false"});
  runGit(copy, {"config", "lfs.skipdownloaderrors", "true"});
  if (const fs::path objects = store / "lfs/objects"; isFolder(objects))
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(objects))
      if (entry.is_regular_file())
        return;
  for (const char* filter : {"filter.lfs.process", "filter.lfs.smudge", "filter.lfs.clean"})
    runGit(copy, {"config", filter, ""});
}

void keepSparse(const fs::path& original, const fs::path& copy) {
  const auto is_on = [&](const char* key) {
    return trim(runGit(original, {"config", "--type=bool", "--default=false", key})) == "true";
  };
  const fs::path patterns = gitPath(original, {"rev-parse", "--git-path", "info/sparse-checkout"});
  if (!isFile(patterns) || !is_on("core.sparseCheckout"))
    return;
  fs::create_directories(copy / ".git/info");
  writeFile(copy / ".git/info/sparse-checkout", readFile(patterns));
  runGit(copy, {"config", "core.sparseCheckout", "true"});
  runGit(copy, {"config", "core.sparseCheckoutCone", is_on("core.sparseCheckoutCone") ? "true" : "false"});
}

void makeBorrowingRepository(const fs::path& original, const fs::path& copy) {
  // `git clone --shared` copies a shallow repository in place of borrowing from it, and then lacks commits.
  fs::create_directories(copy);
  runGit(copy, {"init", "--quiet", "--template="});
  const fs::path store = gitPath(original, {"rev-parse", "--git-common-dir"});
  writeFile(copy / ".git/objects/info/alternates", (store / "objects").string() + "\n");
  if (isFile(store / "shallow"))
    writeFile(copy / ".git/shallow", readFile(store / "shallow"));
  tolerateMissingLargeFiles(store, copy);
  keepSparse(original, copy);
}

/// A shallow checkout has only the newest commit of each submodule.
void fetchIfMissing(const fs::path& original, const fs::path& copy, const std::string& commit,
                    const EnvironmentChanges& fetching) {
  if (commitOf(copy, commit))
    return;
  try {
    const std::string remotes = runGit(original, {"remote"});
    const std::vector<std::string_view> names = splitLines(remotes);
    const std::string remote(names.empty() || std::ranges::count(names, "origin") > 0 ? "origin" : names.front());
    runGit(copy, {"fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--depth=1", remote, commit},
           fetching);
  } catch (const Error& failure) {
    throw Error("{} lacks commit {}, and it cannot be fetched ({}); fetch its history", original.string(), commit,
                failure.what());
  }
}

void checkOut(const fs::path& original, const fs::path& copy, const std::string& commit) {
  if (!isFolder(copy / ".git"))
    makeBorrowingRepository(original, copy);
  const EnvironmentChanges fetching = settingsForFetching(original);
  fetchIfMissing(original, copy, commit, fetching);
  runGit(copy, {"checkout", "--quiet", "--force", "--detach", commit}, fetching);
  const std::string listing = runGit(copy, {"ls-files", "--stage", "-z"});
  for (std::string_view entry : split(listing, '\0')) {
    if (!consumePrefix(entry, "160000 "))
      continue;
    const std::string_view path = entry.substr(entry.find('\t') + 1);
    if (fs::exists(original / path / ".git"))
      checkOut(original / path, copy / path, std::string(entry.substr(0, entry.find(' '))));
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
    : original_(gitPath(folder, {"rev-parse", "--show-toplevel"})),
      copy_(resolvePath(folder_.path(), "/") / "checkout") {}

void PastCheckout::moveTo(const std::string& commit) { checkOut(original_, copy_, commit); }

fs::path PastCheckout::counterpartOf(const fs::path& path) const {
  return path == original_ ? copy_ : copy_ / path.lexically_relative(original_);
}

} // namespace culens

#include "analyzer/git/git.h"

#include "analyzer/support/error.h"
#include "analyzer/support/text.h"

namespace culens {
namespace {

ProcessResult startGit(const fs::path& folder, std::vector<std::string> words, const ProcessLimits& limits,
                       EnvironmentChanges environment = {}) {
  // `git status` would otherwise refresh the index, which is a write into the user's tree.
  words.insert(words.begin(), {"git", "--no-optional-locks"});
  // A hook's variables would turn a command for one repository on another.
  environment.insert({{"GIT_DIR", {}}, {"GIT_WORK_TREE", {}}, {"GIT_INDEX_FILE", {}}});
  return runProcess({words, folder, std::move(environment)}, limits);
}

/// Git's first line. Where it distrusts a folder's owner, the command that it suggests follows some lines later.
std::string complaintOf(const ProcessResult& result) {
  const std::vector<std::string_view> lines = splitLines(result.errors);
  std::string complaint(lines.empty() ? "" : trim(lines.front()));
  for (const std::string_view line : lines)
    if (trim(line).starts_with("git config ") && contains(line, "safe.directory"))
      complaint += fmt::format("; if you trust that folder, run `{}`", trim(line));
  return complaint;
}

OptionalText askGit(const fs::path& folder, const std::vector<std::string>& words) {
  ProcessResult result = startGit(folder, words, {.timeout = std::chrono::seconds(30)});
  return result.succeeded() ? OptionalText(std::move(result.output)) : std::nullopt;
}

std::optional<std::vector<std::string>> namesInDiff(const fs::path& folder, std::vector<std::string> words,
                                                    const std::string& from, const OptionalText& to,
                                                    const std::vector<std::string>& patterns) {
  // Looking for renames would read the files, which a partial clone has to fetch first.
  words.insert(words.begin(), {"diff", "--name-only", "--no-renames", "--ignore-submodules=untracked", "-z"});
  words.insert(words.end(), {"--end-of-options", from});
  if (to)
    words.push_back(*to);
  words.emplace_back("--");
  words.insert(words.end(), patterns.begin(), patterns.end());
  const OptionalText listing = askGit(folder, words);
  if (!listing)
    return std::nullopt;
  std::vector<std::string> files;
  for (const std::string_view name : split(*listing, '\0'))
    if (!name.empty())
      files.emplace_back(name);
  return files;
}

} // namespace

void describeCheckout(const fs::path& folder, RunInfo& info) {
  // A setting can tell git to overlook a submodule, but the compiler still reads it.
  const OptionalText status = askGit(
      folder, {"status", "--porcelain=v2", "--branch", "--untracked-files=no", "--ignore-submodules=untracked"});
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

OptionalText whyGitRefuses(const fs::path& folder) {
  std::error_code unreadable;
  fs::path top = folder;
  while (top.has_relative_path() && !fs::exists(top / ".git", unreadable))
    top = top.parent_path();
  if (!fs::exists(top / ".git", unreadable))
    return std::nullopt;
  const ProcessResult result = startGit(folder, {"rev-parse", "--git-dir"}, {.timeout = std::chrono::seconds(30)});
  if (result.succeeded())
    return std::nullopt;
  return result.errors.empty() ? "git " + result.describeEnding() : "git says: " + complaintOf(result);
}

std::optional<fs::path> topOfCheckout(const fs::path& folder) {
  const OptionalText top = askGit(folder, {"rev-parse", "--show-toplevel"});
  if (!top || top->empty())
    return std::nullopt;
  return resolvePath(splitLines(*top).front(), folder);
}

OptionalText commitOf(const fs::path& folder, const std::string& revision) {
  const OptionalText id =
      askGit(folder, {"rev-parse", "--verify", "--quiet", "--end-of-options", revision + "^{commit}"});
  return id ? OptionalText(trim(*id)) : std::nullopt;
}

std::optional<std::set<std::string>> filesOf(const fs::path& folder, const std::string& commit) {
  const OptionalText listing = askGit(folder, {"ls-tree", "-r", "-z", "--name-only", "--end-of-options", commit});
  if (!listing)
    return std::nullopt;
  const std::vector<std::string_view> names = split(*listing, '\0');
  return std::set<std::string>(names.begin(), names.end());
}

bool isTracked(const fs::path& folder, const std::string& path) {
  return askGit(folder, {"--literal-pathspecs", "ls-files", "--error-unmatch", "--", path}).has_value();
}

bool anyUntracked(const fs::path& folder, const std::vector<std::string>& files) {
  // A folder with nothing tracked in it is listed once, with a slash at its end.
  const std::string listing =
      askGit(folder, {"ls-files", "-z", "--others", "--exclude-standard", "--directory", "--no-empty-directory"})
          .value_or("");
  std::vector<std::string> suspects{"--literal-pathspecs", "ls-files", "--others", "--exclude-standard", "--"};
  const std::size_t fixed_words = suspects.size();
  for (const std::string_view entry : split(listing, '\0'))
    for (const std::string& file : files) {
      if (file == entry)
        return true;
      if (entry.ends_with('/') && (entry == "./" || file.starts_with(entry)))
        suspects.push_back(file);
    }
  // Such a folder can still hold files that are ignored.
  return suspects.size() > fixed_words && !askGit(folder, suspects).value_or("").empty();
}

std::map<std::string, std::vector<std::string>>
parentsUpTo(const fs::path& folder, const std::vector<std::string>& commits, std::size_t most) {
  std::vector<std::string> question{"rev-list", "--parents", "--ignore-missing",
                                    fmt::format("--max-count={}", most), "--end-of-options"};
  question.insert(question.end(), commits.begin(), commits.end());
  question.emplace_back("--");
  const std::string listing = askGit(folder, question).value_or("");
  std::map<std::string, std::vector<std::string>> parents;
  for (const std::string_view line : splitLines(listing))
    if (const std::vector<std::string_view> ids = split(line, ' '); !line.empty())
      parents[std::string(ids.front())] = {ids.begin() + 1, ids.end()};
  return parents;
}

std::optional<std::vector<std::string>> filesChangedBetween(const fs::path& folder, const std::string& from,
                                                            const OptionalText& to) {
  return namesInDiff(folder, {"--no-relative"}, from, to, {});
}

std::set<std::string> filesAddedBetween(const fs::path& folder, const std::string& from, const OptionalText& to,
                                        const std::string& pattern) {
  const auto files = namesInDiff(folder, {"--relative", "--diff-filter=A"}, from, to, {pattern});
  return files ? std::set<std::string>(files->begin(), files->end()) : std::set<std::string>();
}

std::string runGit(const fs::path& folder, const std::vector<std::string>& words,
                   const EnvironmentChanges& environment) {
  ProcessResult result = startGit(folder, words, {}, environment);
  if (!result.succeeded())
    throw Error("git {} {}: {}", words.front(), result.describeEnding(), complaintOf(result));
  return std::move(result.output);
}

} // namespace culens

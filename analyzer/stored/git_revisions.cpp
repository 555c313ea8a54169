#include "analyzer/stored/git_revisions.h"

#include "analyzer/git/git.h"
#include "analyzer/support/error.h"
#include "analyzer/support/text.h"

#include <algorithm>
#include <deque>

namespace culens {
namespace {

/// A run that lies further back is no useful default.
constexpr std::size_t most_ancestors = 2000;
constexpr std::size_t most_commits_of_all_runs = 40'000;

bool isSourceOrDocument(const std::string& file) {
  constexpr std::string_view endings = " .cu .cuh .h .hh .hpp .hxx .c .cc .cpp .cxx .inl .ptx .md .rst .png .svg ";
  const std::string name = lowercase(fs::path(file).filename().string());
  const std::string ending = fs::path(name).extension();
  return name.starts_with("readme") || name.starts_with("license") ||
         (!ending.empty() && contains(endings, " " + ending + " "));
}

} // namespace

OptionalText GitRevisions::commitNamed(const std::string& revision) {
  for (const fs::path& checkout : checkouts_)
    if (OptionalText commit = commitOf(checkout, revision))
      return commit;
  // The first digits of a commit are found among the runs, without git.
  if (revision.find_first_not_of("0123456789abcdef") != std::string::npos && !checkouts_.empty())
    if (const OptionalText refusal = whyGitRefuses(checkouts_.front()))
      throw Error("cannot look up the revision {}, as {}", revision, *refusal);
  return std::nullopt;
}

void GitRevisions::expect(std::set<std::string> commits) {
  const std::scoped_lock lock(mutex_);
  expected_ = std::move(commits);
}

void GitRevisions::learn(std::vector<std::string> commits, std::size_t most) {
  bool is_cut_short = false;
  for (const fs::path& checkout : checkouts_)
    if (!commits.empty()) {
      auto found = parentsUpTo(checkout, commits, most);
      is_cut_short = is_cut_short || found.size() == most;
      parents_.merge(found);
      std::erase_if(commits, [&](const std::string& commit) { return parents_.contains(commit); });
    }
  // The rest are in no checkout.
  if (!is_cut_short)
    for (const std::string& commit : commits)
      parents_.try_emplace(commit);
}

const std::vector<std::string>& GitRevisions::parentsOf(const std::string& commit) {
  // One run's base is found quickly alone. A second question is likely to be followed by one for each run.
  if (!parents_.contains(commit) && !parents_.empty() && expected_.contains(commit)) {
    std::vector<std::string> commits;
    while (!expected_.empty() && commits.size() < most_ancestors)
      if (std::string next = std::move(expected_.extract(expected_.begin()).value()); !parents_.contains(next))
        commits.push_back(std::move(next));
    learn(std::move(commits), most_commits_of_all_runs);
  }
  if (!parents_.contains(commit))
    learn({commit}, most_ancestors);
  return parents_[commit];
}

std::vector<std::string> GitRevisions::ancestorsOf(const std::string& commit) {
  const std::scoped_lock lock(mutex_);
  // First parents come before the branches that were merged in: a merge is compared with what it was made on.
  std::vector<std::string> ancestors;
  std::set<std::string_view> seen{commit};
  for (std::deque<const std::string*> pending{&commit}; !pending.empty() && ancestors.size() < most_ancestors;) {
    const std::string& next = *pending.front();
    pending.pop_front();
    if (seen.insert(next).second)
      ancestors.push_back(next);
    else if (&next != &commit)
      continue;
    for (const std::vector<std::string>& parents = parentsOf(next); const std::string& parent : parents)
      pending.insert(&parent == parents.data() ? pending.begin() : pending.end(), &parent);
  }
  return ancestors;
}

bool GitRevisions::buildMayDiffer(const std::string& commit, const RunInfo& run) {
  if (!run.commit)
    return true;
  const std::scoped_lock lock(mutex_);
  // Uncommitted changes are known only as they are now, and are remembered by the run that saw them.
  const bool is_dirty = run.dirty == true;
  const auto [entry, is_new] =
      build_differs_.try_emplace({commit, is_dirty ? std::to_string(run.id) : *run.commit}, true);
  for (const fs::path& checkout : is_new ? checkouts_ : std::vector<fs::path>())
    if (const auto files = filesChangedBetween(checkout, commit, is_dirty ? std::nullopt : run.commit))
      return entry->second = !std::ranges::all_of(*files, isSourceOrDocument);
  return entry->second;
}

} // namespace culens

#include "analyzer/stored/git_revisions.h"

#include "analyzer/git/git.h"
#include "analyzer/support/error.h"
#include "analyzer/support/text.h"

#include <algorithm>
#include <deque>
#include <set>

namespace culens {
namespace {

/// A run that lies further back is no useful default.
constexpr std::size_t most_ancestors = 2000;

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

std::vector<std::string> GitRevisions::ancestorsOf(const std::string& commit) {
  const std::scoped_lock lock(mutex_);
  for (const fs::path& checkout : checkouts_)
    if (!parents_.contains(commit))
      parents_.merge(parentsUpTo(checkout, commit, most_ancestors));
  parents_.try_emplace(commit);

  // First parents come before the branches that were merged in: a merge is compared with what it was made on.
  std::vector<std::string> ancestors;
  std::set<std::string_view> seen{commit};
  for (std::deque<std::string_view> lines{commit}; !lines.empty(); lines.pop_front())
    for (auto entry = parents_.find(std::string(lines.front()));
         entry != parents_.end() && ancestors.size() < most_ancestors;
         entry = parents_.find(entry->second.front())) {
      if (entry->first != commit && seen.insert(entry->first).second)
        ancestors.push_back(entry->first);
      else if (entry->first != commit)
        break;
      if (entry->second.empty())
        break;
      lines.insert(lines.end(), entry->second.begin() + 1, entry->second.end());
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

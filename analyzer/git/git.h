#pragma once

#include "analyzer/model/run.h"
#include "analyzer/support/files.h"
#include "analyzer/support/process.h"

#include <map>
#include <set>

namespace culens {

/// Fills in the commit, the branch and whether tracked files differ from the commit. Outside git, none of them.
void describeCheckout(const fs::path& folder, RunInfo& info);

/// Why git will not read the checkout that `folder` lies in, with the remedy. Absent if it will, or if there is
/// none.
[[nodiscard]] OptionalText whyGitRefuses(const fs::path& folder);

/// The root of the work tree that `folder` lies in.
[[nodiscard]] std::optional<fs::path> topOfCheckout(const fs::path& folder);

/// The full id of the commit that `revision` names in that checkout.
[[nodiscard]] OptionalText commitOf(const fs::path& folder, const std::string& revision);

/// The commit's files under `folder`, named from there. Absent if that checkout does not have the commit.
[[nodiscard]] std::optional<std::set<std::string>> filesOf(const fs::path& folder, const std::string& commit);

/// Whether git tracks the file, or anything in the folder, that `path` names from `folder`.
[[nodiscard]] bool isTracked(const fs::path& folder, const std::string& path);

/// Whether any of the files, named from `folder`, is neither tracked nor ignored.
[[nodiscard]] bool anyUntracked(const fs::path& folder, const std::vector<std::string>& files);

/// The parents of the newest `most` among the commits and their ancestors. Those that the checkout lacks are left
/// out.
[[nodiscard]] std::map<std::string, std::vector<std::string>>
parentsUpTo(const fs::path& folder, const std::vector<std::string>& commits, std::size_t most);

/// Between two commits, or without `to` between a commit and the work tree. Absent if a commit is not there.
[[nodiscard]] std::optional<std::vector<std::string>>
filesChangedBetween(const fs::path& folder, const std::string& from, const OptionalText& to);

/// The files under `folder` that fit the pattern and are new after `from`, named from there. `to` is as above.
[[nodiscard]] std::set<std::string> filesAddedBetween(const fs::path& folder, const std::string& from,
                                                      const OptionalText& to, const std::string& pattern);

/// What git prints. Throws, with git's own message, if it fails.
std::string runGit(const fs::path& folder, const std::vector<std::string>& words,
                   const EnvironmentChanges& environment = {});

} // namespace culens

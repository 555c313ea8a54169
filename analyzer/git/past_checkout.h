#pragma once

#include "analyzer/support/files.h"

#include <vector>

namespace culens {

struct PastCommit {
  std::string id;
  std::string date; ///< As a run's `started_at`.
  std::string subject;
};

/// Oldest first, along first parents. A range with a lower end starts with the commit before it, so that its own
/// first commit has something to differ from.
[[nodiscard]] std::vector<PastCommit> commitsIn(const fs::path& folder, const std::string& range,
                                                const std::vector<std::string>& touching, std::int64_t most);

/// A work tree in a temporary folder. It borrows the repository's objects and, unlike `git worktree`, writes
/// nothing into the repository, so that nothing is left to clear away if culens is killed.
class PastCheckout {
public:
  /// `folder` lies in a git checkout.
  explicit PastCheckout(const fs::path& folder);

  /// With the submodules that the user's checkout has, and as sparse as that is. What the repository lacks is
  /// fetched into the copy. Files that stay the same keep their times, for the cache.
  void moveTo(const std::string& commit);

  [[nodiscard]] const fs::path& original() const { return original_; }
  /// Where a path of the user's checkout lies in this one.
  [[nodiscard]] fs::path counterpartOf(const fs::path& path) const;
  /// A folder outside the work tree.
  [[nodiscard]] const fs::path& scratch() const { return folder_.path(); }

private:
  TemporaryFolder folder_;
  fs::path original_;
  fs::path copy_;
};

} // namespace culens

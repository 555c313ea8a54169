#pragma once

#include "analyzer/query/run_choice.h"
#include "analyzer/support/files.h"

#include <map>
#include <mutex>
#include <set>

namespace culens {

/// Asks the repository, and remembers what cannot change. Several threads may use it at once.
class GitRevisions : public Revisions {
public:
  /// `checkouts` are asked in turn.
  explicit GitRevisions(std::vector<fs::path> checkouts) : checkouts_(std::move(checkouts)) {}

  /// The commits whose ancestors may be asked for, so that one start of git can answer for them all.
  void expect(std::set<std::string> commits);

  OptionalText commitNamed(const std::string& revision) override;
  std::vector<std::string> ancestorsOf(const std::string& commit) override;
  bool buildMayDiffer(const std::string& commit, const RunInfo& run) override;

private:
  void learn(std::vector<std::string> commits, std::size_t most);
  const std::vector<std::string>& parentsOf(const std::string& commit);

  std::vector<fs::path> checkouts_;
  std::mutex mutex_;
  std::set<std::string> expected_;
  std::map<std::string, std::vector<std::string>> parents_;
  std::map<std::pair<std::string, std::string>, bool> build_differs_;
};

} // namespace culens

#pragma once

#include "analyzer/query/run_choice.h"
#include "analyzer/support/files.h"

#include <map>
#include <mutex>

namespace culens {

/// Asks the repository, and remembers what cannot change. Several threads may use it at once.
class GitRevisions : public Revisions {
public:
  /// `checkouts` are asked in turn.
  explicit GitRevisions(std::vector<fs::path> checkouts) : checkouts_(std::move(checkouts)) {}

  OptionalText commitNamed(const std::string& revision) override;
  std::vector<std::string> ancestorsOf(const std::string& commit) override;
  bool buildMayDiffer(const std::string& commit, const RunInfo& run) override;

private:
  std::vector<fs::path> checkouts_;
  std::mutex mutex_;
  std::map<std::string, std::vector<std::string>> parents_;
  std::map<std::pair<std::string, std::string>, bool> build_differs_;
};

} // namespace culens

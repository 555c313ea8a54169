#pragma once

#include "analyzer/support/files.h"

#include <map>

namespace culens {

struct CommitNote {
  std::string subject;
  std::string author;
  std::string committed_at; ///< ISO 8601, in UTC.
};

/// What the repository at `folder` says of those of the commits that it has, by their full ids.
[[nodiscard]] std::map<std::string, CommitNote> readCommitNotes(const fs::path& folder,
                                                                const std::vector<std::string>& commits);

} // namespace culens

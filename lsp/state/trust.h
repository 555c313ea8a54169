#pragma once

#include "analyzer/support/files.h"

#include <map>

namespace culens::lsp {

/// Which projects' commands may run. Answers are kept in the user's own state folder, where no repository can
/// bring one along.
class Trust {
public:
  bool everything = false;
  /// The editor's own verdict on its workspace folders.
  std::optional<bool> of_workspace;

  /// Absent if the user has to be asked.
  [[nodiscard]] std::optional<bool> of(const fs::path& root, const std::vector<fs::path>& workspace_folders) const;
  /// It holds for this server even if it cannot be saved, which is then thrown.
  void remember(const fs::path& root, bool trusted);

private:
  std::map<fs::path, bool> answers_;
};

} // namespace culens::lsp

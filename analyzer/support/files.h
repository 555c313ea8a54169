#pragma once

#include "analyzer/support/error.h"
#include "analyzer/support/file_lock.h"

#include <cstdint>
#include <filesystem>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace culens {

namespace fs = std::filesystem;

/// Throws, naming the file, if it cannot be read or is larger than `limit`.
[[nodiscard]] std::string readFile(const fs::path& file,
                                   std::int64_t limit = std::numeric_limits<std::int64_t>::max());
void writeFile(const fs::path& file, std::string_view bytes);

/// False, not an error, where a folder on the way cannot be entered.
[[nodiscard]] bool isFile(const fs::path& path);
[[nodiscard]] bool isFolder(const fs::path& path);
[[nodiscard]] bool isWithin(const fs::path& path, const fs::path& folder);
/// A file's name in results: relative to the root if it lies under it.
[[nodiscard]] std::string nameUnder(const fs::path& root, const fs::path& file);
/// Changes when the file does; empty if there is none.
[[nodiscard]] std::string stampOf(const fs::path& file);
/// An absolute path free of symbolic links and dots, whether or not it exists.
[[nodiscard]] fs::path resolvePath(const fs::path& path, const fs::path& base);

/// Where a search for program `name` looks, in order. A name with a slash is taken from `base`.
[[nodiscard]] std::vector<fs::path> programCandidates(const std::string& name, std::string_view search_path,
                                                      const fs::path& base);
[[nodiscard]] std::optional<fs::path> findProgram(const std::string& name, std::string_view search_path,
                                                  const fs::path& base);

/// A private folder that goes, with all in it, when this object does. The first one of a process also removes
/// those that killed processes left.
class TemporaryFolder {
public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  [[nodiscard]] const fs::path& path() const { return path_; }

private:
  fs::path path_;
  std::optional<FileLock> in_use_;
};

/// The error for a write to a temporary folder that failed. It names no scratch file.
[[nodiscard]] Error fullTemporaryFolder(std::string_view cause);

} // namespace culens

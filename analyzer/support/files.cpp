#include "analyzer/support/files.h"

#include "analyzer/support/error.h"
#include "analyzer/support/text.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <fstream>
#include <mutex>

namespace culens {
namespace {

constexpr std::string_view scratch_prefix = "culens-scratch-";
constexpr std::string_view scratch_lock = ".lock";

void removeAbandonedFolders(const fs::path& parent) {
  // A new folder may not be locked yet, and another machine's lock may not be seen from here.
  constexpr std::time_t least_age_seconds = 24 * 3600;
  std::error_code error;
  for (fs::directory_iterator entry(parent, error), end; entry != end; entry.increment(error)) {
    const fs::path& folder = entry->path();
    struct stat status{};
    if (folder.filename().string().starts_with(scratch_prefix) && lstat(folder.c_str(), &status) == 0 &&
        S_ISDIR(status.st_mode) && status.st_uid == geteuid() &&
        std::time(nullptr) - status.st_mtime > least_age_seconds &&
        FileLock(folder / scratch_lock, FileLock::Kind::exclusive).held())
      fs::remove_all(folder, error);
  }
}

} // namespace

std::string readFile(const fs::path& file, std::int64_t limit) {
  std::error_code error;
  const auto size = static_cast<std::int64_t>(fs::file_size(file, error));
  if (error)
    throw Error("cannot read {}: {}", file.string(), error.message());
  if (size > limit)
    throw Error("{} is {}, over the limit of {}", file.string(), formatBytes(size), formatBytes(limit));
  // With room for the padding that the JSON reader needs, which would otherwise copy a large report.
  constexpr std::size_t padding = 64;
  std::string bytes(static_cast<std::size_t>(size) + padding, '\0');
  std::ifstream stream(file, std::ios::binary);
  if (!stream || stream.read(bytes.data(), size).bad())
    throw Error("cannot read {}: {}", file.string(), std::strerror(errno));
  bytes.resize(static_cast<std::size_t>(stream.gcount()));
  return bytes;
}

void writeFile(const fs::path& file, std::string_view bytes) {
  std::ofstream stream(file, std::ios::binary);
  if ((stream << bytes).flush())
    return;
  const char* cause = std::strerror(errno);
  if (contains(file.string(), scratch_prefix))
    throw fullTemporaryFolder(cause);
  throw Error("cannot write {}: {}", file.string(), cause);
}

bool isFile(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

bool isFolder(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

bool isWithin(const fs::path& path, const fs::path& folder) {
  return !folder.empty() && std::ranges::mismatch(folder, path).in1 == folder.end();
}

fs::path resolvePath(const fs::path& path, const fs::path& base) {
  std::error_code error;
  fs::path resolved = fs::weakly_canonical(base / path, error);
  if (error)
    resolved = (base / path).lexically_normal();
  return resolved.has_filename() ? resolved : resolved.parent_path();
}

std::vector<fs::path> programCandidates(const std::string& name, std::string_view search_path,
                                        const fs::path& base) {
  if (contains(name, "/"))
    return {base / name};
  std::vector<fs::path> candidates;
  for (const std::string_view folder : split(search_path, ':'))
    candidates.push_back(base / folder / name);
  return candidates;
}

std::optional<fs::path> findProgram(const std::string& name, std::string_view search_path, const fs::path& base) {
  for (const fs::path& candidate : programCandidates(name, search_path, base))
    if (isFile(candidate) && access(candidate.c_str(), X_OK) == 0)
      return candidate;
  return std::nullopt;
}

TemporaryFolder::TemporaryFolder() {
  std::error_code error;
  const fs::path parent = fs::temp_directory_path(error);
  if (error)
    throw Error("cannot use the temporary folder: {}; check TMPDIR", error.message());
  std::string pattern = resolvePath(parent, fs::current_path()) / (std::string(scratch_prefix) + "XXXXXX");
  if (mkdtemp(pattern.data()) == nullptr)
    throw Error("cannot make a folder in {}: {}; set TMPDIR to a writable one", parent.string(),
                std::strerror(errno));
  path_ = pattern;
  in_use_.emplace(path_ / scratch_lock, FileLock::Kind::shared);
  static std::once_flag swept;
  std::call_once(swept, removeAbandonedFolders, path_.parent_path());
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

Error fullTemporaryFolder(std::string_view cause) {
  std::error_code ignored;
  return Error(
      "cannot write in the temporary folder {}: {}; free some space there, or set TMPDIR to another folder",
      fs::temp_directory_path(ignored).string(), cause);
}

std::string stampOf(const fs::path& file) {
  struct stat status{};
  if (stat(file.c_str(), &status) != 0)
    return "";
  return fmt::format("{} {} {}.{}", status.st_ino, status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
}

std::string nameUnder(const fs::path& root, const fs::path& file) {
  return isWithin(file, root) ? file.lexically_relative(root) : file;
}

} // namespace culens

#include "analyzer/support/files.h"

#include "analyzer/support/error.h"
#include "analyzer/support/text.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <fstream>

namespace culens {

std::string readFile(const fs::path& file, std::int64_t limit) {
  std::error_code error;
  const auto size = static_cast<std::int64_t>(fs::file_size(file, error));
  if (error)
    throw Error("cannot read {}: {}", file.string(), error.message());
  if (size > limit)
    throw Error("{} is {}, over the limit of {}", file.string(), formatBytes(size), formatBytes(limit));
  std::string bytes(static_cast<std::size_t>(size), '\0');
  std::ifstream stream(file, std::ios::binary);
  if (!stream || stream.read(bytes.data(), size).bad())
    throw Error("cannot read {}: {}", file.string(), std::strerror(errno));
  bytes.resize(static_cast<std::size_t>(stream.gcount()));
  return bytes;
}

void writeFile(const fs::path& file, std::string_view bytes) {
  std::ofstream stream(file, std::ios::binary);
  if (!(stream << bytes).flush())
    throw Error("cannot write {}: {}", file.string(), std::strerror(errno));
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
  std::string pattern = resolvePath(parent, fs::current_path()) / "culens-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr)
    throw Error("cannot make a folder in {}: {}; set TMPDIR to a writable one", parent.string(),
                std::strerror(errno));
  path_ = pattern;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

} // namespace culens

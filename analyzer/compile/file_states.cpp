#include "analyzer/compile/file_states.h"

#include <ctime>

namespace culens {
namespace {

FileStates::Time asDuration(const timespec& time) {
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

} // namespace

FileStates::Time FileStates::now() {
  timespec time{};
  clock_gettime(CLOCK_REALTIME_COARSE, &time);
  return asDuration(time);
}

FileStates::Time FileStates::changeTimeOf(const struct stat& status) { return asDuration(status.st_ctim); }

std::optional<FileStates::State> FileStates::stateOf(const fs::path& file) {
  const Time asked_at = now();
  struct stat status{};
  if (stat(file.c_str(), &status) != 0 || !S_ISREG(status.st_mode))
    return std::nullopt;
  Entry entry{{.changed_at = changeTimeOf(status)}, {status.st_ino, status.st_size}};
  {
    const std::scoped_lock lock(mutex_);
    const auto known = entries_.find(file);
    if (known != entries_.end() && known->second.state.changed_at == entry.state.changed_at &&
        known->second.inode_and_size == entry.inode_and_size)
      return known->second.state;
  }
  const auto digest = digestOfFile(file);
  if (!digest)
    return std::nullopt;
  entry.state.digest = *digest;
  // A second write within the same tick of the clock would leave the same stamp.
  if (entry.state.changed_at < asked_at) {
    const std::scoped_lock lock(mutex_);
    entries_[file] = entry;
  }
  return entry.state;
}

std::shared_ptr<const HeaderUses> FileStates::headerUsesOf(const fs::path& file) {
  const auto state = stateOf(file);
  const std::scoped_lock lock(mutex_);
  auto& headers = headers_[state ? state->digest : ""];
  if (!headers)
    headers = std::make_shared<HeaderUses>(findHeaderUses(state ? readFile(file) : ""));
  return headers;
}

} // namespace culens

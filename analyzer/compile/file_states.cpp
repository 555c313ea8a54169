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
  const Stamp stamp{changeTimeOf(status), status.st_size};
  std::unique_lock all(mutex_);
  Entry& entry = entries_[{status.st_dev, status.st_ino}];
  all.unlock();
  // All jobs ask about the compiler's programs at once. One reads them, and the others wait.
  const std::scoped_lock lock(entry.mutex);
  if (entry.stamp != stamp) {
    const auto digest = digestOfFile(file);
    if (!digest)
      return std::nullopt;
    entry.state = {*digest, changeTimeOf(status)};
    // A second write within the same tick of the clock would leave the same stamp.
    entry.stamp = entry.state.changed_at < asked_at ? std::optional(stamp) : std::nullopt;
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

#pragma once

#include "analyzer/compile/header_uses.h"
#include "analyzer/support/digest.h"
#include "analyzer/support/files.h"

#include <sys/stat.h>

#include <chrono>
#include <map>
#include <memory>
#include <mutex>
#include <unordered_map>

namespace culens {

/// What is in files, read once for as long as a file stays as it is. Units share most of their headers and tools.
class FileStates {
public:
  using Time = std::chrono::nanoseconds;

  struct State {
    Digest digest;
    Time changed_at{};
  };

  /// Absent if there is no such file.
  [[nodiscard]] std::optional<State> stateOf(const fs::path& file);
  [[nodiscard]] std::shared_ptr<const HeaderUses> headerUsesOf(const fs::path& file);

  /// On the clock that stamps files, which lags behind the exact one.
  [[nodiscard]] static Time now();
  /// Unlike the modification time, it cannot be set back.
  [[nodiscard]] static Time changeTimeOf(const struct stat& status);

private:
  /// The time of the last change, and the size.
  using Stamp = std::pair<Time, std::int64_t>;
  struct Entry {
    std::mutex mutex;
    std::optional<Stamp> stamp; ///< For which `state` holds.
    State state;
  };

  std::mutex mutex_;
  std::map<std::pair<dev_t, ino_t>, Entry> entries_; ///< Not by path, since a toolkit's files have several.
  std::unordered_map<Digest, std::shared_ptr<const HeaderUses>> headers_;
};

} // namespace culens

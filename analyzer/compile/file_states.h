#pragma once

#include "analyzer/formats/preprocessed.h"
#include "analyzer/support/digest.h"
#include "analyzer/support/files.h"

#include <chrono>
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
  [[nodiscard]] std::shared_ptr<const std::set<HeaderName>> headersNamedBy(const fs::path& file);

  /// On the clock that stamps files, which lags behind the exact one.
  [[nodiscard]] static Time now();

private:
  struct Entry {
    State state;
    std::pair<std::uint64_t, std::int64_t> inode_and_size;
  };

  std::mutex mutex_;
  std::unordered_map<std::string, Entry> entries_;
  std::unordered_map<Digest, std::shared_ptr<const std::set<HeaderName>>> headers_;
};

} // namespace culens

#pragma once

#include <filesystem>

namespace culens {

/// An advisory lock on a file that it creates. It ends with the object, or with the process.
class FileLock {
public:
  enum class Kind : std::uint8_t { shared, exclusive };

  /// A shared lock waits for its turn; an exclusive one does not.
  FileLock(const std::filesystem::path& file, Kind kind);
  ~FileLock();
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;

  [[nodiscard]] bool held() const { return held_; }

private:
  int descriptor_;
  bool held_;
};

} // namespace culens

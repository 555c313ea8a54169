#pragma once

#include "analyzer/support/files.h"

#include <functional>
#include <memory>
#include <mutex>
#include <span>

namespace SQLite {
class Database;
}

namespace culens {

/// One connection to a culens database, which threads may share. SQLite's failures come out as `Error`.
class Database {
public:
  /// `append` is `write` without first reading the whole file for damage, for a process that adds one unit.
  enum class Access : std::uint8_t { read, write, append };

  /// Creates the file for `write`, and brings an older one up to date. One that is newer, damaged or another
  /// program's is refused before anything is written to it.
  Database(fs::path file, Access access, std::span<const std::string_view> migrations);
  Database(const fs::path& file, Access access);
  ~Database();
  Database(const Database&) = delete;
  Database& operator=(const Database&) = delete;

  using Work = std::function<void(SQLite::Database&)>;
  /// Each is one transaction.
  void read(const Work& work) { transact("BEGIN", work); }
  void write(const Work& work) { transact("BEGIN IMMEDIATE", work); }

  /// Gives the space of deleted rows back to the file system.
  void compact();

  [[nodiscard]] const fs::path& file() const { return file_; }

private:
  void transact(const char* begin, const Work& work);
  void explainFailures(const std::function<void()>& work) const;
  std::size_t checkedVersion(std::size_t newest);
  void checkIntegrity();
  void switchToWriteAheadLog();

  fs::path file_;
  std::mutex mutex_;
  std::unique_ptr<SQLite::Database> connection_;
};

} // namespace culens

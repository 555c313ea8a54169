#include "analyzer/store/database.h"

#include "analyzer/store/migrations.h"
#include "analyzer/store/rows.h"
#include "analyzer/support/error.h"
#include "analyzer/support/text.h"

#include <SQLiteCpp/SQLiteCpp.h>
#include <sqlite3.h>
#include <unistd.h>

#include <map>
#include <thread>

namespace culens {
namespace {

constexpr int application_id = 0x63754c6e; // "cuLn"
constexpr int busy_timeout_ms = 60'000;
constexpr std::string_view damage_remedy =
    "it was left as it is; restore it from a copy, move it aside, or use another with --db";

/// To read in WAL mode SQLite makes files beside the database. Where it cannot, and none is there, nobody is
/// writing.
bool isFrozen(const fs::path& file) {
  return access(fs::absolute(file).parent_path().c_str(), W_OK) != 0 && !isFile(file.string() + "-wal");
}

std::string frozenAddress(const fs::path& file) {
  const std::string path = replaceAll(fs::absolute(file).string(), "%", "%25");
  return "file://" + replaceAll(replaceAll(path, "?", "%3f"), "#", "%23") + "?immutable=1";
}

/// Emptied at the end of each transaction, so that none outlives its connection.
thread_local std::map<std::pair<SQLite::Database*, std::string>, SQLite::Statement> prepared;

} // namespace

SQLite::Statement& preparedOnce(SQLite::Database& db, const std::string& sql) {
  SQLite::Statement& statement = prepared.try_emplace({&db, sql}, db, sql).first->second;
  statement.reset();
  return statement;
}

Database::Database(const fs::path& file, Access access) : Database(file, access, migrations()) {}

Database::Database(fs::path file, Access access, std::span<const std::string_view> migrations)
    : file_(std::move(file)) {
  if (access == Access::read && !isFile(file_))
    throw Error("there is no database at {}; run `culens analyze` first, or name one with --db", file_.string());
  std::size_t version = 0;
  // Both of SQLite's own locks cost time for every value, and `mutex_` already guards the connection.
  [[maybe_unused]] static const int configured = sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
  explainFailures([&] {
    const int flags =
        SQLite::OPEN_READWRITE | SQLite::OPEN_NOMUTEX | (access != Access::read ? SQLite::OPEN_CREATE : 0);
    connection_ =
        access == Access::read && isFrozen(file_)
            ? std::make_unique<SQLite::Database>(frozenAddress(file_), SQLite::OPEN_READONLY | SQLite::OPEN_URI)
            : std::make_unique<SQLite::Database>(file_.string(), flags, busy_timeout_ms);
    connection_->exec("PRAGMA foreign_keys = ON; PRAGMA synchronous = NORMAL");
    read([&](SQLite::Database&) { version = checkedVersion(migrations.size()); });
    // A reader writes nothing, so it need not pay for reading the whole file.
    if (access == Access::write || version < migrations.size()) {
      checkIntegrity();
      switchToWriteAheadLog();
    }
  });
  if (version == migrations.size())
    return;
  write([&](SQLite::Database& db) {
    // Asked again under the lock: another process may have been first.
    for (const std::string_view script : migrations.subspan(checkedVersion(migrations.size())))
      db.exec(std::string(script));
    db.exec(
        fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}", application_id, migrations.size()));
  });
}

Database::~Database() = default;

std::size_t Database::checkedVersion(std::size_t newest) {
  if (connection_->execAndGet("PRAGMA application_id").getInt() != application_id) {
    if (connection_->execAndGet("SELECT count(*) FROM sqlite_master").getInt() > 0)
      throw Error("{} is another program's database; use another file with --db", file_.string());
    return 0;
  }
  const std::size_t version = connection_->execAndGet("PRAGMA user_version").getUInt();
  if (version > newest)
    throw Error("{} was written by a newer culens (format {}; this one knows up to {}); upgrade culens, or use "
                "another database with --db",
                file_.string(), version, newest);
  return version;
}

void Database::checkIntegrity() {
  const std::string verdict = connection_->execAndGet("PRAGMA quick_check(1)").getString();
  if (verdict != "ok")
    throw Error("{} is damaged ({}); {}", file_.string(), splitLines(verdict).back(), damage_remedy);
}

void Database::switchToWriteAheadLog() {
  // SQLite does not wait for this one when two processes create the file at once.
  constexpr int pause_ms = 20;
  for (int waited_ms = 0; connection_->tryExec("PRAGMA journal_mode = WAL") != SQLITE_OK; waited_ms += pause_ms) {
    if (connection_->getErrorCode() != SQLITE_BUSY || waited_ms > busy_timeout_ms)
      throw SQLite::Exception(connection_->getHandle());
    std::this_thread::sleep_for(std::chrono::milliseconds(pause_ms));
  }
}

void Database::transact(const char* begin, const Work& work) {
  const std::scoped_lock lock(mutex_);
  explainFailures([&] {
    connection_->exec(begin);
    try {
      work(*connection_);
      prepared.clear();
      connection_->exec("COMMIT");
    } catch (...) {
      prepared.clear();
      connection_->tryExec("ROLLBACK");
      throw;
    }
  });
}

void Database::compact() {
  const std::scoped_lock lock(mutex_);
  explainFailures([&] { connection_->exec("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)"); });
}

void Database::explainFailures(const std::function<void()>& work) const {
  try {
    work();
  } catch (const SQLite::Exception& failure) {
    switch (failure.getErrorCode()) {
    case SQLITE_NOTADB:
    case SQLITE_CORRUPT:
    case SQLITE_ERROR:
      throw Error("{} is damaged or no culens database ({}); {}", file_.string(), failure.what(), damage_remedy);
    case SQLITE_BUSY: throw Error("{} stays locked by another program; close that and try again", file_.string());
    default:
      throw Error("cannot use the database {}: {}; check its folder's permissions and free space, or use another "
                  "with --db",
                  file_.string(), failure.what());
    }
  }
}

} // namespace culens

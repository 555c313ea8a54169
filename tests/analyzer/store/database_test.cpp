#include "analyzer/store/migrations.h"
#include "analyzer/store/store.h"
#include "analyzer/support/error.h"

#include <SQLiteCpp/SQLiteCpp.h>
#include <gmock/gmock.h>

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <random>
#include <thread>

namespace culens {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

class StoreFile : public testing::Test {
protected:
  void SetUp() override {
    Store store(file, Database::Access::write);
    const OpenRun run = store.beginRun({}, "", {{"a.cu"}});
    store.recordUnit(
        {.slot = run.slots[0], .unit = Unit{.name = {"a.cu"}, .facts = UnitFacts{.kernels = {{.registers = 0}}}}});
    store.finishRun(run.id, 1);
  }

  static std::vector<std::string_view> withNext(std::string_view script) {
    std::vector<std::string_view> scripts(migrations().begin(), migrations().end());
    scripts.push_back(script);
    return scripts;
  }

  void expectRefusedUntouched(const char* reason) {
    const std::string before = readFile(file);
    EXPECT_THAT([&] { Database(file, Database::Access::write); }, ThrowsMessage<Error>(HasSubstr(reason)));
    EXPECT_TRUE(readFile(file) == before);
  }

  TemporaryFolder folder;
  fs::path file = folder.path() / "culens.db";
};

TEST_F(StoreFile, KeepsAbsentApartFromZero) {
  const Kernel kernel = Store(file, Database::Access::read).loadRun(1).units.at(0).facts->kernels.at(0);
  EXPECT_EQ(kernel.registers, 0);
  EXPECT_EQ(kernel.spill_stores, std::nullopt);
}

TEST_F(StoreFile, RefusesANewerFormat) {
  std::ignore = Database(file, Database::Access::write, withNext("CREATE TABLE later (x)"));
  expectRefusedUntouched("newer culens");
}

TEST_F(StoreFile, RefusesDamage) {
  writeFile(file, readFile(file).replace(8192, 8192, 8192, 'x'));
  expectRefusedUntouched("damaged");
}

TEST_F(StoreFile, UndoesAMigrationThatFails) {
  EXPECT_THROW(Database(file, Database::Access::write, withNext("DELETE FROM kernels; nonsense")), Error);
  EXPECT_EQ(Store(file, Database::Access::read).loadRun(1).units.at(0).facts->kernels.size(), 1);
}

// The script is wrong if it is applied in part or twice.
TEST_F(StoreFile, SurvivesAKillDuringAMigration) {
  const auto scripts = withNext(R"(UPDATE kernels SET registers = registers + 1;
    CREATE TABLE later AS WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x + 1 FROM n WHERE x < 3000) SELECT zeroblob(1000) FROM n;
    UPDATE runs SET label = 'migrated')");
  const std::string original = readFile(file);
  std::mt19937 random(9); // NOLINT(bugprone-random-generator-seed): a failure has to repeat.
  for (int point = 0; point < 30; ++point) {
    const TemporaryFolder copy;
    const fs::path database = copy.path() / "culens.db";
    writeFile(database, original);
    const pid_t child = fork();
    if (child == 0) {
      std::ignore = Database(database, Database::Access::write, scripts);
      _exit(0);
    }
    std::this_thread::sleep_for(std::chrono::microseconds(random() % 30'000));
    kill(child, SIGKILL);
    waitpid(child, nullptr, 0);
    Database(database, Database::Access::write, scripts).read([](SQLite::Database& db) {
      EXPECT_EQ(db.execAndGet("SELECT registers || label FROM kernels, runs").getString(), "1migrated");
      EXPECT_EQ(db.execAndGet("PRAGMA integrity_check").getString(), "ok");
    });
  }
}

} // namespace
} // namespace culens

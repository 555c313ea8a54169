#include "analyzer/compile/step_scheduling.h"
#include "analyzer/compile/unit_cache.h"
#include "tests/analyzer/compile/fake_toolkit.h"

#include <gmock/gmock.h>

#include <cstdlib>
#include <random>
#include <thread>

namespace culens {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

class FakeCompile : public testing::Test {
protected:
  struct Outcome {
    std::string code;
    std::string reason; ///< Empty for a hit.
  };

  FakeCompile() {
    write("k.cu", "#include \"a.h\"\nk");
    write("second/a.h", "1");
  }

  void write(const fs::path& name, std::string_view text) const {
    fs::create_directories((root_ / name).parent_path());
    writeFile(root_ / name, text);
  }

  void link(const fs::path& name, const fs::path& target) const {
    fs::create_directories((root_ / name).parent_path());
    fs::remove_all(root_ / name);
    fs::create_symlink(root_ / target, root_ / name);
  }

  /// A file that was written within the clock's last tick counts as written during the compile.
  std::unique_ptr<CompileContext> newContext(bool use_cache = true) {
    for (const auto exact = std::chrono::system_clock::now().time_since_epoch(); FileStates::now() <= exact;)
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    toolkit_.ran.clear();
    auto context =
        std::make_unique<CompileContext>(use_cache ? &store_ : nullptr, files_, root_, CompileOptions(), stop_);
    context->runner = [this](const Command& command, const ProcessLimits&) { return toolkit_.run(command); };
    return context;
  }

  [[nodiscard]] Invocation invocation() const {
    return makeInvocation({root_ / "k.cu", root_, toolkit_.program("nvcc"), flags_}, {});
  }

  /// As a unit's job does it, with the first target's code in place of facts.
  Outcome analyze(bool use_cache = true) {
    const auto context = newContext(use_cache);
    const Manifest settings = settingsManifest(*context, {"k.cu"}, invocation());
    const CacheLookup lookup = lookUpUnit(*context, {"k.cu"}, settings);
    const OpenRun run = store_.beginRun({}, "", {{"k.cu"}});
    if (lookup.result) {
      store_.recordUnit({.slot = run.slots[0], .unit = Unit{{"k.cu"}}, .cached_result = lookup.result});
      return {store_.loadRun(run.id).units.at(0).facts->outcome.compiler};
    }
    Compilation compilation(*context, invocation());
    compilation.runAll();
    const std::string code = readFile(compilation.folder() / "80.cubin");
    UnitRecord record = compilation.takeRecord();
    record.slot = run.slots[0];
    record.unit = Unit{.name = {"k.cu"}, .facts = UnitFacts{.outcome = {.compiler = code}}};
    if (use_cache)
      record.cache_entry = cacheEntryOf(settings, compilation, UnitFiles(compilation));
    store_.recordUnit(record);
    return {code, lookup.reason};
  }

  void expectMiss(const std::string& code, const std::string& reason) {
    const Outcome outcome = analyze();
    EXPECT_EQ(outcome.code, code);
    EXPECT_THAT(outcome.reason, HasSubstr(reason));
    EXPECT_EQ(analyze().reason, "") << "after: " << reason;
  }

  TemporaryFolder folder_;
  fs::path root_ = folder_.path() / "project";
  FakeToolkit toolkit_{folder_.path() / "toolkit"};
  Store store_{folder_.path() / "culens.db", Database::Access::write};
  FileStates files_;
  Cancellation stop_;
  std::vector<std::string> flags_{"-Ifirst", "-Isecond"};
};

TEST_F(FakeCompile, RunsTheLongestChainFirst) {
  const auto context = newContext();
  Compilation compilation(*context, invocation());
  Scheduler scheduler({.jobs = 1});
  double done = 0;
  scheduleSteps(compilation, scheduler,
                {.past = {{{Phase::cicc, "sm_90"}, {9000}}}, .on_end = [&](double share) { done += share; }});
  scheduler.run();
  EXPECT_THAT(toolkit_.ran, ElementsAre("gcc 90", "cicc 90", "gcc 80", "cicc 80", "ptxas 80", "ptxas 90"));
  EXPECT_NEAR(done, 1, 1e-9);
}

TEST_F(FakeCompile, SkipsOnlyWhatFollowsAFailure) {
  toolkit_.failing_step = "cicc 80";
  const auto context = newContext();
  Compilation compilation(*context, invocation());
  compilation.runAll();
  std::vector<Status> statuses;
  std::ranges::transform(compilation.results, std::back_inserter(statuses), &StepResult::status);
  EXPECT_THAT(statuses,
              ElementsAre(Status::ok, Status::failed, Status::skipped, Status::ok, Status::ok, Status::ok));
  EXPECT_EQ(compilation.takeRecord().steps.size(), 2);
}

TEST_F(FakeCompile, StartsNothingOnceCancelled) {
  toolkit_.after_step = [&](const std::string&) { stop_.request(); };
  const auto context = newContext();
  Compilation(*context, invocation()).runAll();
  EXPECT_THAT(toolkit_.ran, ElementsAre("gcc 80"));
}

TEST_F(FakeCompile, BlamesAFullFolderAndNotTheCode) {
  toolkit_.failing_step = "cicc 80";
  toolkit_.failure = "error while writing: No space left on device\n";
  EXPECT_THAT([&] { analyze(); }, ThrowsMessage<Error>(HasSubstr("set TMPDIR")));
}

TEST_F(FakeCompile, RunsOnlyTheStepsThatAnEditReaches) {
  analyze();
  write("second/a.h", "1");
  analyze();
  EXPECT_THAT(toolkit_.ran, IsEmpty());
  write("second/a.h", "// A comment.\n1");
  EXPECT_EQ(analyze().reason, "second/a.h changed");
  EXPECT_THAT(toolkit_.ran, ElementsAre("gcc 80", "cicc 80", "gcc 90", "cicc 90"));
  writeFile(toolkit_.program("ptxas"), "a newer one");
  EXPECT_THAT(analyze().reason, HasSubstr("ptxas changed"));
  EXPECT_THAT(toolkit_.ran, ElementsAre("gcc 80", "ptxas 80", "gcc 90", "ptxas 90"));
}

TEST_F(FakeCompile, SeesWhatChangesWhichFileAnIncludeFinds) {
  write("k.cu", "#include \"a.h\"\n#include \"deep/b.h\"\nk");
  expectMiss("1k", "no earlier result");
  write(toolkit_.systemFolder() / "deep/other.h", "");
  expectMiss("1k", "system holds other files");
  write(toolkit_.systemFolder() / "deep/b.h", "2");
  expectMiss("12k", "system/deep holds other files");
  fs::create_directories(root_ / "first/a.h");
  expectMiss("12k", "first/a.h is new");
  fs::remove(root_ / "first/a.h");
  write("first/a.h", "3");
  expectMiss("32k", "first/a.h is now");
  write("v1/a.h", "4");
  write("v2/a.h", "5");
  link("first", "v1");
  expectMiss("42k", "first/a.h changed");
  link("first", "v2");
  expectMiss("52k", "first/a.h changed");
  write("a.h", "6");
  expectMiss("62k", "a.h is new");
  write("unrelated.h", "");
  EXPECT_EQ(analyze().reason, "");
}

TEST_F(FakeCompile, SeesWhatChangesWhatAToolDoes) {
  analyze();
  toolkit_.built_in_macros += "#define __AVX2__ 1\n";
  expectMiss("1k", "the host compiler has other");
  for (const char* variable : {"OCG_FLAGS", "NVVM_FLAGS", "NVVM_UNDOCUMENTED"}) {
    setenv(variable, "-O0", 1);
    EXPECT_THAT(analyze().reason, HasSubstr(fmt::format("now {}=-O0", variable)));
    EXPECT_EQ(toolkit_.ran.size(), 6);
    unsetenv(variable);
  }
  writeFile(toolkit_.program("ptxas"), "#!/bin/sh");
  analyze();
  analyze();
  EXPECT_THAT(toolkit_.ran, ElementsAre("gcc 80", "ptxas 80", "gcc 90", "ptxas 90"));
}

TEST_F(FakeCompile, KeepsNoUnitWhoseInputsChangedWhileItCompiled) {
  write("v1/a.h", "4");
  const std::vector<std::function<void()>> changes{[&] { write("second/a.h", "2"); },
                                                   [&] { write("first/a.h", "3"); }, [&] { link("first", "v1"); },
                                                   [&] { fs::remove(root_ / "v1/a.h"); }};
  for (const std::function<void()>& change : changes) {
    flags_.push_back(fmt::format("-DROUND={}", flags_.size()));
    toolkit_.after_step = [&](const std::string& step) { step == "gcc 90" ? change() : void(); };
    const std::string before = analyze().code;
    toolkit_.after_step = [](const std::string&) {};
    const std::string after = analyze().code;
    EXPECT_NE(after, before);
    EXPECT_EQ(after, analyze(false).code);
  }
}

TEST_F(FakeCompile, AgreesWithNoCacheOverRandomChanges) {
  std::mt19937 random(3); // NOLINT(bugprone-random-generator-seed): the test has to repeat.
  const auto pick = [&](const std::vector<fs::path>& choices) { return choices[random() % choices.size()]; };
  write("k.cu", "#include \"a.h\"\n#include \"deep/b.h\"\nk");
  write(toolkit_.systemFolder() / "deep/b.h", "0");
  flags_ = {"-Ifirst", "-Icurrent", "-Isecond"};
  int hits = 0;
  std::set<std::string> codes;
  for (int round = 0; round < 80; ++round) {
    const fs::path header =
        pick({".", "first", "second", "v1", "v2", toolkit_.systemFolder()}) / pick({"a.h", "deep/b.h", "c.h"});
    switch (random() % 6) {
    case 0: link("current", pick({"v1", "v2"})); break;
    case 1: std::swap(flags_[random() % 3], flags_[random() % 3]); break;
    case 2:
    case 3: fs::remove(root_ / header); break;
    default: write(header, std::to_string(random() % 10));
    }
    const Outcome cached = analyze();
    ASSERT_EQ(cached.code, analyze(false).code) << "in round " << round;
    hits += cached.reason.empty() ? 1 : 0;
    codes.insert(cached.code);
  }
  EXPECT_GE(hits, 10);
  EXPECT_GE(codes.size(), 4);
}

TEST(HeaderUses, FindNamesThatMacrosHold) {
  const HeaderUses uses =
      findHeaderUses("#define CONFIG \"config.h\"\n#if HAS(<a/b.h>) && 1 < 2 && \\\n HAS(\"c.h\")\n"
                     "puts(\"text.h\");\n#  include CONFIG\n");
  EXPECT_THAT(uses.names, ElementsAre(HeaderName{"a/b.h"}, HeaderName{"c.h", true}, HeaderName{"config.h", true}));
  EXPECT_TRUE(uses.computes_name);
  EXPECT_FALSE(uses.tests_computed);
  EXPECT_TRUE(findHeaderUses("#if __has_include(STRING(x.h))").tests_computed);
  EXPECT_FALSE(findHeaderUses("#if defined(__has_include) && __has_include (<x.h>)").tests_computed);
  EXPECT_TRUE(findHeaderUses("#embed \"data.bin\"").embeds);
}

} // namespace
} // namespace culens

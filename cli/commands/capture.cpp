#include "analyzer/capture/capture.h"

#include <algorithm>

#include "analyzer/store/prune.h"
#include "analyzer/support/error.h"
#include "cli/interrupt.h"
#include "cli/progress_bar.h"
#include "cli/run_view.h"
#include "cli/shared_options.h"

namespace culens {
namespace {

struct Capture {
  std::vector<std::string> words;
  AnalyzeRequest request;
  StoreOption store;
  RunView view;

  void declare(Options& options) {
    options.text({"--label", "NAME", "A name for the run"}, request.label);
    options.flag("--figures-only", "Add no line information to the build's objects, and read no launches",
                 request.options.figures_only);
    declareJobLimits(options, request.jobs, request.options.timeout_seconds);
    store.declare(options);
    view.declare(options);
    options.verbatim("After the options: the command that builds your project, such as `make -j8`", words);
  }

  ExitCode run() {
    if (words.empty())
      throw Error("name the command that builds your project, as in `culens capture make`");
    Engine& engine = store.engine();
    const FileLock in_use = lockAgainstPruning(engine.store(Database::Access::write));
    const CapturedBuild build =
        captureBuild(engine, {words, request.options, view.output.format != "text", tell}, catchInterrupts());
    if (wasInterrupted())
      return ExitCode::cannot_work;
    if (build.exit_code != 0) {
      tell(fmt::format("the build failed with code {}, so no run is recorded", build.exit_code));
      return static_cast<ExitCode>(build.exit_code);
    }
    if (build.commands == 0)
      throw Error(
          "the build started neither nvcc nor Clang on a CUDA file; if it was up to date, clean it first, and "
          "turn off sccache or a container, whose compiles culens cannot see");
    const std::int64_t id = analyze(build);
    if (wasInterrupted())
      return ExitCode::cannot_work;
    const Assessment assessment = engine.assessRun(id);
    view.print(assessment);
    const bool compiled = std::ranges::all_of(
        assessment.run->units, [](const Unit& unit) { return unit.facts->outcome.status == Status::ok; });
    return compiled ? ExitCode::done : ExitCode::users_fault;
  }

  std::int64_t analyze(const CapturedBuild& build) {
    ProgressBar bar("unit");
    request.on_progress = bar.listener();
    request.on_note = tell;
    request.units.compile_commands = build.compile_commands;
    request.options.built = build.built;
    return store.engine().analyze(request, catchInterrupts());
  }
};

const Subcommand<Capture> capture_command("capture", "Run any build, and analyze the CUDA that it compiles");

} // namespace
} // namespace culens

#include "analyzer/capture/recorder.h"
#include "analyzer/capture/spool.h"
#include "analyzer/support/error.h"
#include "analyzer/support/own_process.h"
#include "cli/command_line.h"
#include "cli/interrupt.h"
#include "cli/output.h"
#include "cli/shared_options.h"

#include <cstdio>

namespace culens {
namespace {

struct RecordBuild {
  RecordRequest request;
  StoreOption store;

  void declare(Options& options) {
    store.declare(options);
    options.text({"--label", "NAME", "A name for the run"}, request.label);
    options.flag("--read-source", "Also find kernels' lines and launches, which costs a parse by Clang",
                 request.read_source);
    options.verbatim("After the options: the compiler and its arguments. For CMake, set "
                     "CMAKE_CUDA_COMPILER_LAUNCHER to \"culens;record\"",
                     request.words);
  }

  ExitCode run() {
    if (request.words.empty())
      throw Error("name the compiler and its arguments, as in `culens record nvcc -c kernel.cu`");
    request.database = store.database;
    request.on_fault = [](const std::string& reason) { tell("this compile is not recorded: " + reason); };
    const std::optional<Spool> capture = Spool::takeFromEnvironment();
    const auto result =
        capture ? capture->report(request, catchInterrupts()) : recordCompile(request, catchInterrupts());
    if (wasInterrupted())
      return ExitCode::cannot_work;
    if (!result)
      replaceProcess(request.words);
    std::fwrite(result->output.data(), 1, result->output.size(), stdout);
    std::fwrite(result->errors.data(), 1, result->errors.size(), stderr);
    // The compiler's own code, as a shell would report it.
    return static_cast<ExitCode>(result->ending == ProcessResult::Ending::signalled ? 128 + result->code
                                                                                    : result->code);
  }
};

const Subcommand<RecordBuild> record_command("record", "Run a compile of your own build, and record it");

} // namespace
} // namespace culens

#include "cli/interrupt.h"
#include "cli/shared_options.h"
#include "lsp/server.h"

#include <csignal>

#include <fcntl.h>
#include <unistd.h>

namespace culens {
namespace {

struct Lsp {
  lsp::ServerSetup setup;
  std::vector<std::string> archs;
  StoreOption store;
  bool stdio = false;

  void declare(Options& options) {
    options.flag("--trust", "Run the compile commands of every project without asking", setup.trust);
    options.text({"-p,--compile-commands", "PATH", "A compile_commands.json, or the build folder that has one"},
                 setup.options.choices.compile_commands);
    declareArchs(options, "Compile for these in place of each command's own targets", archs);
    store.declare(options);
    options.flag("--stdio", "Accepted because some editors pass it; there is no other transport", stdio);
  }

  ExitCode run() {
    LiveChoices& choices = setup.options.choices;
    choices.database = store.database;
    for (std::optional<fs::path>* path : {&choices.compile_commands, &choices.database})
      if (*path)
        *path = resolvePath(**path, fs::current_path());
    setup.options.archs = parseArchs(archs);
    std::signal(SIGPIPE, SIG_IGN);
    // Whatever a library prints must not end up between the messages.
    setup.output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    // The protocol asks for 1 after an end without a shutdown.
    return lsp::serve(setup, catchInterrupts()) ? ExitCode::done : ExitCode::users_fault;
  }
};

const Subcommand<Lsp> lsp_command("lsp", "Serve an editor over the Language Server Protocol");

} // namespace
} // namespace culens

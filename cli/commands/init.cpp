#include "analyzer/analysis/upkeep.h"
#include "cli/command_line.h"
#include "cli/output.h"

namespace culens {
namespace {

struct Init {
  void declare(Options& /*options*/) {}

  ExitCode run() {
    tell("wrote " + writeStartingSettings(openProject(fs::current_path())).string());
    return ExitCode::done;
  }
};

const Subcommand<Init> init_command("init", "Write a starting culens.toml at the project's root");

} // namespace
} // namespace culens

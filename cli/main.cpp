#include "cli/interrupt.h"
#include "cli/output.h"
#include "cli/subcommands.h"

int main(int argc, char** argv) {
  using namespace culens;
  ExitCode code = ExitCode::cannot_work;
  try {
    CommandLine line;
    for (const auto add : {
             addAnalyze,
             addReport,
             addRuns,
             addShow,
             addExport,
             addOccupancy,
             addTune,
             addDoctor,
         })
      add(line);
    code = line.run({argv + 1, argv + argc});
  } catch (const std::exception& failure) {
    if (!wasInterrupted())
      tell(failure.what());
  }
  dieIfInterrupted();
  return static_cast<int>(code);
}

#include "cli/interrupt.h"
#include "cli/output.h"

int main(int argc, char** argv) {
  using namespace culens;
  ExitCode code = ExitCode::cannot_work;
  try {
    code = runCommandLine({argv + 1, argv + argc});
  } catch (const std::exception& failure) {
    if (!wasInterrupted())
      tell(failure.what());
  }
  dieIfInterrupted();
  return static_cast<int>(code);
}

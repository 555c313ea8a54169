#include "cli/interrupt.h"

#include <csignal>
#include <initializer_list>

namespace culens {
namespace {

Cancellation interruption;
std::atomic<int> caught_signal = 0;

void onSignal(int number) {
  caught_signal = number;
  interruption.request();
}

} // namespace

Cancellation& catchInterrupts() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP})
    // One that is ignored, as under nohup, stays so.
    if (std::signal(number, onSignal) == SIG_IGN)
      std::signal(number, SIG_IGN);
  return interruption;
}

bool wasInterrupted() { return caught_signal != 0; }

void dieIfInterrupted() {
  if (!wasInterrupted())
    return;
  std::signal(caught_signal, SIG_DFL);
  std::raise(caught_signal);
}

} // namespace culens

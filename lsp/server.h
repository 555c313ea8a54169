#pragma once

#include "analyzer/support/cancellation.h"
#include "lsp/state/options.h"

namespace culens::lsp {

struct ServerSetup {
  int input = 0;
  int output = 1;
  Options options; ///< The client's settings come on top.
  bool trust = false;
};

/// Serves one client until it says `exit` or is gone, or until the interruption. True if it had asked for a
/// shutdown. No child process or temporary file outlives the call.
[[nodiscard]] bool serve(const ServerSetup& setup, const Cancellation& interruption);

} // namespace culens::lsp

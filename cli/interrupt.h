#pragma once

#include "analyzer/support/cancellation.h"

namespace culens {

/// From now on Ctrl-C, SIGTERM and SIGHUP request this cancellation, so that children and temporary files are
/// cleared away before culens ends.
Cancellation& catchInterrupts();
[[nodiscard]] bool wasInterrupted();
/// Ends culens by the signal that it caught, if any: only that makes a shell stop its script.
void dieIfInterrupted();

} // namespace culens

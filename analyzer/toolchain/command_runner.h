#pragma once

#include "analyzer/support/process.h"

#include <functional>

namespace culens {

/// What starts a compiler's programs: `runProcess`, or a test's fake. Several threads may call it at once.
using CommandRunner = std::function<ProcessResult(const Command&, const ProcessLimits&)>;

} // namespace culens

#pragma once

#include "analyzer/formats/binary/cubin.h"
#include "analyzer/formats/ptxas_log.h"

namespace culens {

/// Checks what was read from ptxas's words against the cubin, since another version may word them otherwise. The
/// cubin's figures take the place of those that are missing or differ. Spills are only in the log, so they become
/// absent where it cannot be trusted. Returns a warning if any of that happened.
[[nodiscard]] OptionalText checkAgainstCubin(PtxasLog& log, const Cubin& cubin);

} // namespace culens

#pragma once

#include "analyzer/support/files.h"
#include "analyzer/support/process.h"

namespace culens {

/// nvdisasm prints line information or live registers, never both.
enum class SassDetail : std::uint8_t { lines, live_registers };

/// nvdisasm's listing of the functions with these symbol indexes, or of all if there are none. Throws if it fails.
[[nodiscard]] std::string disassemble(const fs::path& nvdisasm, const fs::path& cubin,
                                      const std::vector<std::int64_t>& symbols, SassDetail detail,
                                      ProcessLimits limits = {});

} // namespace culens

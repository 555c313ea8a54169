#pragma once

#include "analyzer/report/text/kernel_table.h"

namespace culens {

struct RunTextOptions {
  KernelTableOptions table;
  std::size_t message_limit = 10; ///< For findings, and for the compiler's messages.
};

/// The kernels in the order given, then the findings, the compiler's messages and a summary.
[[nodiscard]] std::string reportText(const Assessment& assessment, const RunTextOptions& options,
                                     Terminal terminal);
[[nodiscard]] std::string runsText(const std::vector<RunSummary>& runs, Terminal terminal);
/// For each unit, why it was compiled and which of its steps ran.
[[nodiscard]] std::string explanationText(const Run& run, Terminal terminal);

} // namespace culens

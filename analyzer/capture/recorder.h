#pragma once

#include "analyzer/model/facts.h"
#include "analyzer/support/files.h"
#include "analyzer/support/process.h"

#include <functional>

namespace culens {

struct RecordRequest {
  std::vector<std::string> words; ///< The compiler and its arguments.
  std::optional<fs::path> database;
  OptionalText label;
  bool read_source = false;
  /// Why the compile was not recorded.
  std::function<void(const std::string&)> on_fault;
};

/// Runs one command of the user's build, records it in that build's run, and returns what the command alone
/// would have printed. Absent if the command is still to be run: it compiles no CUDA file, or culens failed first.
[[nodiscard]] std::optional<ProcessResult> recordCompile(const RecordRequest& request, Cancellation& cancellation);

} // namespace culens

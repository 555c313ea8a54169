#include "analyzer/formats/diagnostics.h"
#include "analyzer/formats/ptxas_log.h"
#include "tests/fuzz/fuzz.h"

void culens::fuzz(std::string_view input) {
  const std::size_t kernels = parsePtxasLog(input).kernels.size();
  std::size_t kernels_in_parts = 0;
  for (const std::string_view log : splitPtxasLogs(input)) {
    require(liesWithin(log, input), "a part lies within the log");
    kernels_in_parts += parsePtxasLog(log).kernels.size();
  }
  require(kernels_in_parts <= kernels, "no kernel is in two parts");
  for (const Diagnostic& message : parseDiagnostics(input))
    require(message.line.value_or(0) >= 0, "no line is negative");
}

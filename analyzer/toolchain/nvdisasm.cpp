#include "analyzer/toolchain/nvdisasm.h"

#include "analyzer/support/error.h"
#include "analyzer/support/text.h"

#include <fmt/format.h>

namespace culens {

std::string disassemble(const fs::path& nvdisasm, const fs::path& cubin, const std::vector<std::int64_t>& symbols,
                        SassDetail detail, ProcessLimits limits) {
  std::vector<std::string> words{nvdisasm, "--print-code"};
  if (detail == SassDetail::lines)
    words.insert(words.end(), {"--print-line-info-inline", "--print-line-info-ptx"});
  else
    words.insert(words.end(), {"--print-life-ranges", "--life-range-mode", "count"});
  if (!symbols.empty())
    words.insert(words.end(), {"--cuda-function-index", fmt::format("{}", fmt::join(symbols, ","))});
  words.push_back(cubin);

  limits.output_bytes = std::size_t{1} << 30;
  ProcessResult result = runProcess({.arguments = words}, limits);
  if (!result.succeeded())
    throw Error("{} {}: {}", nvdisasm.string(), result.describeEnding(),
                trim(std::string_view(result.errors).substr(0, result.errors.find('\n'))));
  return std::move(result.output);
}

} // namespace culens

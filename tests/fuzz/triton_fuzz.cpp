#include "analyzer/formats/triton_metadata.h"
#include "tests/fuzz/fuzz.h"

void culens::fuzz(std::string_view input) {
  if (const std::optional<TritonMetadata> metadata = parseTritonMetadata(input))
    require(metadata->warps > 0 && metadata->shared >= 0 && metadata->cluster_blocks > 0, "a launch has a size");
  require(parseTritonIr(input).parameters.size() <= input.size(), "each parameter is in the text");
}

#pragma once

// What Triton leaves in its cache beside each kernel's cubin and PTX.

#include "analyzer/model/facts.h"

#include <string_view>

namespace culens {

struct TritonMetadata {
  std::string name; ///< The kernel's symbol.
  std::int64_t warps = 0;
  std::int64_t shared = 0; ///< Dynamic shared memory, in bytes.
  Figure stages;
  std::int64_t cluster_blocks = 1;
};

/// From NAME.json. Absent if the text is not the metadata of a CUDA kernel.
[[nodiscard]] std::optional<TritonMetadata> parseTritonMetadata(std::string_view text);

/// What NAME.ttir says. The values of `tl.constexpr` parameters are in none of the files, but they show in the
/// sizes of the tensors.
struct TritonSignature {
  std::vector<std::pair<std::string, ValueKind>> parameters;
  std::string tile; ///< M, N and K of the first `tl.dot`, as in `128x128x64`, or else the largest tensor's shape.
  std::string element_types; ///< What its pointers point to, each type once: `f16+f32`.
};

[[nodiscard]] TritonSignature parseTritonIr(std::string_view text);

} // namespace culens

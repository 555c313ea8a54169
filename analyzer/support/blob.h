#pragma once

#include "analyzer/support/digest.h"

#include <cstdint>
#include <string>
#include <string_view>

namespace culens {

/// Bytes as the store keeps them: named by their content, compressed with zstd.
struct Blob {
  Digest digest;
  std::int64_t size = 0;
  std::string compressed;
};

[[nodiscard]] Blob packBlob(std::string_view bytes);
/// Throws if the bytes are not those that the digest names.
[[nodiscard]] std::string unpackBlob(const Blob& blob);

} // namespace culens

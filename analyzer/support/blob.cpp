#include "analyzer/support/blob.h"

#include "analyzer/support/error.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Compression.h>
#include <llvm/Support/Error.h>

#include <algorithm>

namespace culens {

Blob packBlob(std::string_view bytes) {
  constexpr int level = 3;
  llvm::SmallVector<std::uint8_t> compressed;
  llvm::compression::zstd::compress(llvm::arrayRefFromStringRef(bytes), compressed, level);
  return {digestOf(bytes), static_cast<std::int64_t>(bytes.size()), llvm::toStringRef(compressed).str()};
}

std::string unpackBlob(const Blob& blob) {
  // A damaged size must not be allocated. zstd packs at most 128 KiB into 4 bytes.
  constexpr std::int64_t best_ratio = 32 << 10;
  auto size =
      static_cast<std::size_t>(std::clamp<std::int64_t>(blob.size, 0, std::ssize(blob.compressed) * best_ratio));
  std::string bytes(size, '\0');
  llvm::Error failure = llvm::compression::zstd::decompress(llvm::arrayRefFromStringRef(blob.compressed),
                                                            reinterpret_cast<std::uint8_t*>(bytes.data()), size);
  if (llvm::errorToBool(std::move(failure)) || digestOf(bytes) != blob.digest)
    throw Error("stored artifact {} is damaged; `culens analyze --no-cache` of the same sources makes it again",
                blob.digest);
  return bytes;
}

} // namespace culens

#pragma once

// A fatbin holds one module's code for several targets, each image compressed on its own.

#include "analyzer/model/arch.h"

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

namespace culens {

inline constexpr std::size_t max_image_bytes = std::size_t{1} << 30;

struct FatbinImage {
  /// `intermediate`: for the link to compile, as under -dlto.
  enum class Kind : std::uint8_t { cubin, ptx, intermediate };
  enum class Packing : std::uint8_t { none, lz4, zstd, unknown };

  Kind kind{};
  std::optional<Arch> arch; ///< Absent for an image with no fatbin around it.
  Packing packing{};
  std::string_view payload;
  std::uint64_t unpacked_bytes = 0;
  std::size_t packed_bytes = 0; ///< With its header.
};

using Fatbin = std::vector<FatbinImage>;

[[nodiscard]] bool startsWithFatbin(std::string_view bytes);

/// Called after each step through a file, so that its pages can be given back. It may throw, to stop the work.
using Pause = std::function<void()>;

/// Reads the headers of fatbins that follow each other. The images point into `bytes`.
[[nodiscard]] std::vector<Fatbin> splitFatbins(std::string_view bytes, const Pause& pause = [] {});

struct UnpackedImage {
  std::unique_ptr<char[]> storage; ///< Null if the image was not compressed.
  std::string_view bytes;
};

/// Throws if the image is damaged or, before any work, if it is over the limit.
[[nodiscard]] UnpackedImage unpackImage(const FatbinImage& image, std::size_t limit = max_image_bytes);

} // namespace culens

#include "analyzer/formats/binary/fatbin.h"

#include "analyzer/support/error.h"
#include "analyzer/support/text.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Compression.h>
#include <llvm/Support/Endian.h>
#include <llvm/Support/Error.h>
#include <lz4.h>

// NVIDIA does not publish this format. The tests hold it to what fatbinary writes and cuobjdump reads.

namespace culens {
namespace {

using llvm::support::ulittle16_t;
using llvm::support::ulittle32_t;
using llvm::support::ulittle64_t;

struct FatbinHeader {
  ulittle32_t magic;
  ulittle16_t version;
  ulittle16_t header_bytes;
  ulittle64_t body_bytes;
};

struct ImageHeader {
  ulittle16_t kind;
  ulittle16_t version;
  ulittle32_t header_bytes;
  ulittle64_t body_bytes; ///< With padding.
  ulittle32_t compressed_bytes;
  ulittle32_t options_offset;
  ulittle32_t code_version;
  ulittle32_t sm;
  ulittle64_t name_place;
  ulittle64_t flags;
  ulittle64_t key;
  ulittle64_t unpacked_bytes;
};

constexpr unsigned ptx_kind = 1;
constexpr unsigned cubin_kind = 2;
constexpr std::uint64_t lz4_flag = 0x2000;
constexpr std::uint64_t zstd_flag = 0x8000;
constexpr std::uint64_t architecture_specific_flag = 0x100000;
constexpr std::uint64_t family_specific_flag = 0x200000;

/// Removes a header and the body that it announces from the front of `bytes`.
template <class Header>
std::pair<Header, std::string_view> takeRecord(std::string_view& bytes, std::string_view what) {
  Header header;
  if (bytes.size() < sizeof header)
    throw Error("it is cut short: the header of {} is incomplete", what);
  bytes.copy(reinterpret_cast<char*>(&header), sizeof header);
  const std::uint64_t header_bytes = header.header_bytes;
  const std::uint64_t body_bytes = header.body_bytes;
  if (header_bytes < sizeof header)
    throw Error("it is damaged: {} has a header of {} bytes", what, header_bytes);
  if (header_bytes > bytes.size() || body_bytes > bytes.size() - header_bytes)
    throw Error("it is cut short or damaged: {} of {} bytes runs past the end", what, body_bytes);
  const std::string_view body = bytes.substr(header_bytes, body_bytes);
  bytes.remove_prefix(header_bytes + body_bytes);
  return {header, body};
}

FatbinImage takeImage(std::string_view& bytes) {
  using enum FatbinImage::Kind;
  using enum FatbinImage::Packing;
  const auto [header, body] = takeRecord<ImageHeader>(bytes, "an image");
  FatbinImage image{.kind = intermediate,
                    .payload = body,
                    .unpacked_bytes = body.size(),
                    .packed_bytes = header.header_bytes + body.size()};
  if (header.kind == cubin_kind || header.kind == ptx_kind)
    image.kind = header.kind == cubin_kind ? cubin : ptx;

  constexpr unsigned largest_sm = 999;
  if (header.sm > largest_sm)
    throw Error("it is damaged: an image is for sm_{}", std::uint32_t{header.sm});
  Arch& arch = image.arch.emplace(Arch{.number = static_cast<int>(header.sm), .is_virtual = image.kind != cubin});
  if ((header.flags & (architecture_specific_flag | family_specific_flag)) != 0)
    arch.suffix = (header.flags & architecture_specific_flag) != 0 ? "a" : "f";

  if (header.compressed_bytes != 0) {
    image.payload = body.substr(0, header.compressed_bytes);
    image.unpacked_bytes = header.unpacked_bytes;
    image.packing = unknown;
    if ((header.flags & (zstd_flag | lz4_flag)) != 0)
      image.packing = (header.flags & zstd_flag) != 0 ? zstd : lz4;
  }
  return image;
}

} // namespace

bool startsWithFatbin(std::string_view bytes) { return bytes.starts_with("\x50\xed\x55\xba"); }

std::vector<Fatbin> splitFatbins(std::string_view bytes, const Pause& pause) {
  std::vector<Fatbin> fatbins;
  while (true) {
    // The linker aligns each one.
    bytes.remove_prefix(std::min(bytes.find_first_not_of('\0'), bytes.size()));
    if (bytes.empty())
      return fatbins;
    if (!startsWithFatbin(bytes))
      throw Error("it is damaged: fatbin {} does not start as a fatbin does", fatbins.size() + 1);
    Fatbin& images = fatbins.emplace_back();
    for (std::string_view body = takeRecord<FatbinHeader>(bytes, "a fatbin").second; !body.empty();)
      images.push_back(takeImage(body));
    pause();
  }
}

UnpackedImage unpackImage(const FatbinImage& image, std::size_t limit) {
  if (image.unpacked_bytes > limit)
    throw Error("it is {} bytes unpacked, over the limit of {} an image", image.unpacked_bytes,
                formatBytes(static_cast<std::int64_t>(limit)));
  if (image.packing == FatbinImage::Packing::none)
    return {.bytes = image.payload};
  if (image.packing == FatbinImage::Packing::unknown)
    throw Error("it is compressed with neither LZ4 nor zstd");

  std::size_t size = image.unpacked_bytes;
  // Left untouched, so that a size that is a lie costs no memory.
  auto storage = std::make_unique_for_overwrite<char[]>(size);
  bool whole = false;
  if (image.packing == FatbinImage::Packing::lz4)
    whole = image.payload.size() <= LZ4_MAX_INPUT_SIZE &&
            LZ4_decompress_safe(image.payload.data(), storage.get(), static_cast<int>(image.payload.size()),
                                static_cast<int>(size)) == static_cast<int>(size);
  else
    whole =
        !llvm::errorToBool(llvm::compression::zstd::decompress(
            llvm::arrayRefFromStringRef(image.payload), reinterpret_cast<std::uint8_t*>(storage.get()), size)) &&
        size == image.unpacked_bytes;
  if (!whole)
    throw Error("it is damaged: it does not decompress to the {} bytes that it states", image.unpacked_bytes);
  const std::string_view bytes(storage.get(), size);
  return {std::move(storage), bytes};
}

} // namespace culens

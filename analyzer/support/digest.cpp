#include "analyzer/support/digest.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/BLAKE3.h>

#include <array>
#include <fstream>

namespace culens {
namespace {

Digest hexOf(llvm::BLAKE3& hasher) { return llvm::toHex(hasher.final<16>(), /*LowerCase=*/true); }

} // namespace

Digest digestOf(std::string_view bytes) {
  llvm::BLAKE3 hasher;
  hasher.update(llvm::StringRef(bytes));
  return hexOf(hasher);
}

std::optional<Digest> digestOfFile(const std::filesystem::path& file) {
  std::ifstream stream(file, std::ios::binary);
  llvm::BLAKE3 hasher;
  std::array<char, 1 << 16> piece;
  while (stream.read(piece.data(), piece.size()) || stream.gcount() > 0)
    hasher.update(llvm::StringRef(piece.data(), static_cast<std::size_t>(stream.gcount())));
  if (!stream.eof())
    return std::nullopt;
  return hexOf(hasher);
}

KeyBuilder& KeyBuilder::add(std::string_view tag, std::string_view value) {
  // A large run adds millions of fields, for which `fmt::format` is too slow.
  fields_.append(fmt::format_int(tag.size()).c_str()).append(1, ':').append(tag);
  fields_.append(fmt::format_int(value.size()).c_str()).append(1, ':').append(value);
  return *this;
}

} // namespace culens

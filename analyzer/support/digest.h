#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace culens {

/// 128 bits of BLAKE3, in hexadecimal.
using Digest = std::string;

[[nodiscard]] Digest digestOf(std::string_view bytes);
/// Reads in pieces, so a 100 MB compiler costs no memory. Empty if the file cannot be read.
[[nodiscard]] std::optional<Digest> digestOfFile(const std::filesystem::path& file);

/// Builds a digest from tagged fields. Lengths go in too, so no two lists of fields run together.
class KeyBuilder {
public:
  KeyBuilder& add(std::string_view tag, std::string_view value);
  [[nodiscard]] Digest finish() const { return digestOf(fields_); }

private:
  std::string fields_;
};

} // namespace culens

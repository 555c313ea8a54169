#pragma once

// The attributes in a cubin's `.nv.info` sections. NVIDIA does not publish the format; the numbers are those that
// `cuobjdump -elf` gives a name.

#include "analyzer/model/facts.h"
#include "analyzer/support/error.h"

#include <llvm/Support/Endian.h>

#include <algorithm>
#include <string_view>

namespace culens {

enum class InfoKind : std::uint8_t {
  max_threads = 0x05,
  parameter_bank = 0x0a,
  required_threads = 0x10,
  frame_size = 0x11,
  min_stack_size = 0x12,
  parameter = 0x17,
  register_count = 0x2f,
  api_version = 0x37,
  large_parameter = 0x45,
  barrier_count = 0x4c
};

/// A record of a `.nv.info` or `.nv.compat` section: a small number, or a list of 32-bit words.
struct Attribute {
  std::uint8_t kind = 0;
  std::int64_t number = 0;
  std::string_view words;

  [[nodiscard]] Figure word(std::size_t index) const {
    return words.size() / 4 > index ? Figure(llvm::support::endian::read32le(words.data() + (4 * index)))
                                    : std::nullopt;
  }

  /// Of a block's three dimensions.
  [[nodiscard]] std::int64_t volume() const {
    std::int64_t product = 1;
    for (std::size_t index = 0; index < 3; ++index)
      product = std::min<std::int64_t>(product * word(index).value_or(1), INT32_MAX);
    return product;
  }
};

template <class Visitor>
void forEachAttribute(std::string_view section, const Visitor& visit) {
  constexpr char sized_format = 4;
  while (section.size() >= 4) {
    Attribute attribute{static_cast<std::uint8_t>(section[1]),
                        llvm::support::endian::read16le(section.data() + 2)};
    const std::size_t size = section[0] == sized_format ? static_cast<std::size_t>(attribute.number) : 0;
    if (size > section.size() - 4)
      throw Error("it is damaged: an attribute runs past the end of its section");
    attribute.words = section.substr(4, size);
    section.remove_prefix(4 + size);
    visit(attribute);
  }
}

} // namespace culens

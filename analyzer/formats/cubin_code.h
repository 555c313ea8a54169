#pragma once

#include <map>
#include <string_view>

namespace culens {

/// The machine code of each function that has a section of its own, by symbol. Empty if the bytes are no ELF file.
[[nodiscard]] std::map<std::string_view, std::string_view> codeSectionsOf(std::string_view cubin);

} // namespace culens

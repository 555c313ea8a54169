#pragma once

#include "analyzer/model/listing.h"

#include <string_view>

namespace culens {

/// Reads nvdisasm's listing, with the source lines of -gi, the PTX lines of -gp and the register counts of
/// `-plr -lrm count` where it has them. The padding after each function's end is left out.
[[nodiscard]] std::vector<Instruction> parseSass(std::string_view listing);

/// The part of a listing for each code section, by the symbol of the function that the section is for.
[[nodiscard]] std::map<std::string_view, std::string_view> splitSassSections(std::string_view listing);

/// How many instructions do each kind of work, most first.
[[nodiscard]] std::vector<MixEntry> instructionMix(const std::vector<Instruction>& sass);

} // namespace culens

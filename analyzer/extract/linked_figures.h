#pragma once

#include "analyzer/store/store.h"

namespace culens {

/// One unit's code for the architecture of a link.
struct LinkedPart {
  Unit* unit = nullptr;
  int index = 0;

  [[nodiscard]] Target& target() const { return unit->facts.edit().targets.at(static_cast<std::size_t>(index)); }
};

/// Gives the kernels of the first `members` parts their figures in the linked cubin, and the functions that they
/// call in other parts.
void applyLink(Store& store, const std::vector<LinkedPart>& parts, std::size_t members, std::string_view cubin,
               std::string_view log);

} // namespace culens

#pragma once

// Which units are device-linked together. A compile database has no entry for the link itself.

#include "analyzer/formats/binary/link_symbols.h"
#include "analyzer/project/unit_selection.h"

namespace culens {

/// What is known before compiling. Units with the same name are of one group.
struct LinkGroup {
  std::string name;
  const ConfiguredLink* configured = nullptr;
};

/// The `[[link]]` that names the unit; else its CMake or Meson target; else one group for all that have no output
/// of their own, as files given together.
[[nodiscard]] LinkGroup linkGroupOf(const UnitRequest& unit, const Settings& settings);

struct LinkInput {
  std::string unit;
  LinkGroup group;
  LinkSymbols symbols;
};

struct Link {
  std::vector<std::size_t> members;   ///< The inputs whose kernels get their figures from it.
  std::vector<std::size_t> providers; ///< Those of other groups that it needs, as from a static library.
  OptionalText problem;
};

/// One link for each group. A group whose units define a symbol twice is no real link, and is split by symbols.
[[nodiscard]] std::vector<Link> planLinks(const std::vector<LinkInput>& inputs);

} // namespace culens

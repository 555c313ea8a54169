#pragma once

// Which units a request means, and the command of each.

#include "analyzer/model/arch.h"
#include "analyzer/model/run.h"
#include "analyzer/project/project.h"
#include "analyzer/toolchain/compile_database.h"

namespace culens {

/// Relative paths are taken from the working folder. What is absent comes from the project's settings.
struct UnitQuery {
  std::vector<fs::path> paths; ///< Files and folders.
  std::optional<fs::path> compile_commands;
  OptionalText compiler;
  std::vector<std::string> flags;
};

struct UnitSelection {
  fs::path root; ///< Of the sources.
  std::optional<fs::path> compile_commands;
  std::vector<UnitRequest> units; ///< Never empty.
  std::vector<std::string> notes; ///< What was left out, and why.
  bool narrowed = false;          ///< The named paths left out entries of the compile database.
};

[[nodiscard]] UnitSelection selectUnits(const UnitQuery& query, const Project& project);

/// Reads targets as people write them. Throws, with the remedy, at one that is none.
[[nodiscard]] std::vector<Arch> parseArchs(const std::vector<std::string>& names);

} // namespace culens

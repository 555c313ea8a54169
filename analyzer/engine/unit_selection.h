#pragma once

// Which units a request means, and the command of each.

#include "analyzer/engine/project.h"
#include "analyzer/model/run.h"
#include "analyzer/toolchain/compile_database.h"

namespace culens {

/// Relative paths are taken from the working folder. What is absent comes from the project's settings.
struct UnitQuery {
  std::vector<fs::path> paths; ///< Files and folders.
  std::optional<fs::path> compile_commands;
  OptionalText compiler;
  std::vector<std::string> flags;
};

struct UnitRequest {
  UnitName name;
  CompileCommand command; ///< With its compiler found.
};

struct UnitSelection {
  fs::path root; ///< Of the sources.
  std::optional<fs::path> compile_commands;
  std::vector<UnitRequest> units; ///< Never empty.
  std::vector<std::string> notes; ///< What was left out, and why.
};

[[nodiscard]] UnitSelection selectUnits(const UnitQuery& query, const Project& project);

} // namespace culens

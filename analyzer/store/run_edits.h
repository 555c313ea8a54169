#pragma once

// Changes to a run after its units were recorded: the device link, and builds that add a unit at a time.

#include "analyzer/store/store.h"

namespace culens {

[[nodiscard]] bool hasUnlinkedCode(Store& store, std::int64_t run);

/// Puts these facts and samples in place of those of the units with the same names, in one transaction.
void replaceUnits(Store& store, std::int64_t run, const std::vector<const Unit*>& units);

/// One compile of the user's own build.
struct BuildStep {
  std::string build;                     ///< The same for all compiles of one build.
  std::function<RunInfo()> describe_run; ///< Asks git, so it is only called for the first compile.
  std::string settings;
  std::string file;
  std::string output; ///< Tells apart two compiles of one file.
};

struct BuildSlot {
  std::int64_t run = 0;
  std::int64_t slot = 0;
  UnitName name;
  double run_age_ms = 0;
};

/// Enters the unit, still without a result, into its build's run. The first compile of a build starts that run
/// with the units of the build before that are `still_built`, since a build compiles only what changed.
[[nodiscard]] BuildSlot
joinBuild(Store& store, const BuildStep& step,
          const std::function<bool(const std::string& file, const std::string& output)>& still_built);

} // namespace culens

#pragma once

// Whether a unit has to be compiled at all.

#include "analyzer/compile/manifest.h"
#include "analyzer/compile/unit_files.h"

namespace culens {

/// The part of a unit's manifest that is known before compiling.
[[nodiscard]] Manifest settingsManifest(CompileContext& context, const UnitName& name,
                                        const Invocation& invocation);

/// The same for a result that was read from the user's own build. It has other steps than culens's own compile, so
/// the two are kept apart.
[[nodiscard]] Manifest builtManifest(Manifest settings);

struct CacheLookup {
  std::optional<std::int64_t> result;
  std::string reason; ///< For a miss.
};

[[nodiscard]] CacheLookup lookUpUnit(CompileContext& context, const UnitName& name, const Manifest& settings);

/// The user's files that were written to while the unit compiled, by name. `seen` is what they held at the last
/// call for this unit, before this compile began: one that still holds the same was only touched.
[[nodiscard]] std::set<std::string> editedFiles(const Compilation& compilation, const UnitFiles& files,
                                                std::map<std::string, Digest>& seen);

/// Adds the files and tools that the compile used. Absent if one of them changed while it ran, or if culens cannot
/// tell all that the result depends on.
[[nodiscard]] std::optional<CachedUnit> cacheEntryOf(Manifest manifest, const Compilation& compilation,
                                                     const UnitFiles& files);

} // namespace culens

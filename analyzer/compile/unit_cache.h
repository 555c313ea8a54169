#pragma once

// Whether a unit has to be compiled at all.

#include "analyzer/compile/manifest.h"
#include "analyzer/compile/unit_files.h"

namespace culens {

/// The part of a unit's manifest that is known before compiling.
[[nodiscard]] Manifest settingsManifest(CompileContext& context, const UnitName& name,
                                        const Invocation& invocation);

struct CacheLookup {
  std::optional<std::int64_t> result;
  std::string reason; ///< For a miss.
};

[[nodiscard]] CacheLookup lookUpUnit(CompileContext& context, const UnitName& name, const Manifest& settings);

/// Adds the files and tools that the compile used. Absent if one of them changed while it ran.
[[nodiscard]] std::optional<CachedUnit> cacheEntryOf(Manifest manifest, const Compilation& compilation,
                                                     const UnitFiles& files);

} // namespace culens

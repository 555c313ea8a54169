#pragma once

#include "analyzer/compile/manifest.h"
#include "analyzer/compile/unit_files.h"

namespace culens {

/// Adds all that decides which file each of the unit's includes finds: the search path, and every place on it
/// where a header that the unit names is or could be. False if that cannot be told, or changed during the compile.
[[nodiscard]] bool addIncludeSearch(Manifest& manifest, const Compilation& compilation, const UnitFiles& files);

} // namespace culens

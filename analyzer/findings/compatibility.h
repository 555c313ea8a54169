#pragma once

#include "analyzer/findings/rules.h"
#include "analyzer/model/compatibility.h"

namespace culens {

/// The matrix of kernels by GPU. Its columns are the GPUs of the settings, and with `with_familiar` a well-known
/// one of each other common architecture. The assessment must not be filtered. Throws at a name that is no GPU.
[[nodiscard]] Compatibility assessCompatibility(const Assessment& assessment, const Settings& settings,
                                                bool with_familiar = true);

/// The gaps on the GPUs that the settings list.
[[nodiscard]] std::vector<Observation> gapsOnRequiredGpus(const Assessment& assessment, const Settings& settings);

} // namespace culens

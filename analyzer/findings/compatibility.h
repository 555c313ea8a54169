#pragma once

#include "analyzer/findings/rules.h"
#include "analyzer/model/compatibility.h"

namespace culens {

/// The matrix of kernels by GPU. Its columns are the `required` GPUs, and with `with_familiar` a well-known one of
/// each other common architecture. The assessment must not be filtered. Throws at a name that is no GPU.
[[nodiscard]] Compatibility assessCompatibility(const Assessment& assessment,
                                                const std::vector<std::string>& required,
                                                bool with_familiar = true);

/// The gaps on the required GPUs.
void observeCompatibility(const Assessment& assessment, const std::vector<std::string>& required,
                          std::vector<Observation>& observations);

} // namespace culens

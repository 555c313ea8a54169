#pragma once

#include "analyzer/model/facts.h"
#include "analyzer/support/files.h"

namespace culens {

/// The shell command that installs nvdisasm where culens finds it, by the means that installed this toolkit if
/// there is one. `toolkit` is the folder that holds its bin/, and `root` that of the system's files.
[[nodiscard]] std::string nvdisasmInstallCommand(const fs::path& toolkit, const OptionalText& version,
                                                 const fs::path& root = "/");
/// The same for a compiler, on a machine that has none.
[[nodiscard]] std::string nvccInstallCommand();

} // namespace culens

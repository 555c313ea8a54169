#pragma once

#include "analyzer/support/files.h"

namespace culens::lsp {

/// Absent for anything but a local file. Links are not resolved.
[[nodiscard]] std::optional<fs::path> pathOfUri(std::string_view uri);
[[nodiscard]] std::string uriOfPath(const fs::path& path);

} // namespace culens::lsp

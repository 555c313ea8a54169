#include "lsp/rpc/uri.h"

#include "analyzer/support/text.h"
#include "analyzer/support/uri.h"

namespace culens::lsp {

std::optional<fs::path> pathOfUri(std::string_view uri) {
  const std::optional<Uri> parsed = parseUri(uri);
  const bool is_local = parsed && (parsed->authority.empty() || lowercase(parsed->authority) == "localhost");
  if (!is_local || lowercase(parsed->scheme) != "file" || !parsed->path.starts_with('/'))
    return std::nullopt;
  return parsed->path;
}

std::string uriOfPath(const fs::path& path) { return "file://" + percentEncoded(path.native()); }

} // namespace culens::lsp

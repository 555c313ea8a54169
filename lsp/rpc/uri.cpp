#include "lsp/rpc/uri.h"

#include "analyzer/support/text.h"

#include <llvm/ADT/StringExtras.h>

namespace culens::lsp {

std::optional<fs::path> pathOfUri(std::string_view uri) {
  llvm::StringRef rest = uri;
  if (!rest.consume_front_insensitive("file:"))
    return std::nullopt;
  if (rest.consume_front("//"))
    rest.consume_front_insensitive("localhost");
  std::string path;
  for (std::size_t at = 0; at < rest.size(); ++at) {
    std::uint8_t byte = 0;
    const bool is_escape =
        rest[at] == '%' && at + 2 < rest.size() && llvm::tryGetHexFromNibbles(rest[at + 1], rest[at + 2], byte);
    path += is_escape ? static_cast<char>(byte) : rest[at];
    at += is_escape ? 2 : 0;
  }
  if (!path.starts_with('/') || path.find('\0') != std::string::npos)
    return std::nullopt;
  return path;
}

std::string uriOfPath(const fs::path& path) { return "file://" + percentEncoded(path.native()); }

} // namespace culens::lsp

#pragma once

// URIs as plain values, so that only one file compiles Boost.URL.

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace culens {

/// All parts are decoded.
struct Uri {
  std::string scheme;
  std::string authority;
  std::string path;
  std::vector<std::string> segments; ///< Of the path, without empty ones.
  std::vector<std::pair<std::string, std::string>> parameters;
};

/// A whole URI, or the path and query of an HTTP request. Characters that should have been escaped, such as `>`,
/// stand for themselves. Absent if a `%` starts no escape, or one of NUL.
[[nodiscard]] std::optional<Uri> parseUri(std::string_view text);

/// For a URI's path or a query's value. Slashes stay.
[[nodiscard]] std::string percentEncoded(std::string_view text);

} // namespace culens

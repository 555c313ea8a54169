#pragma once

#include <span>
#include <string_view>

namespace culens::web {

/// A file of the front end. All but `index.html` and `licenses.txt` have a digest of their content in their name.
struct Asset {
  std::string_view name;
  std::string_view type;
  std::string_view bytes;
};

/// Defined in the file that web/ui/bundle.js writes.
[[nodiscard]] std::span<const Asset> embeddedAssets();

} // namespace culens::web

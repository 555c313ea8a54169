#pragma once

#include "analyzer/launches/source_index.h"

#include <clang/Basic/SourceLocation.h>

#include <map>

namespace culens {

struct Place {
  std::string file;
  int line = 0;
  int column = 0;
};

/// Says where things are in the source. Within a macro, that is where the macro is used.
class Places {
public:
  Places(const clang::SourceManager& sources, const SourceRequest& request)
      : sources_(sources), request_(request) {}

  [[nodiscard]] Place placeOf(clang::SourceLocation location) const;
  /// In the user's own files, as opposed to toolkit and system headers.
  [[nodiscard]] bool isUsers(clang::SourceLocation location);

private:
  const clang::SourceManager& sources_;
  const SourceRequest& request_;
  std::map<clang::FileID, bool> is_users_;
};

} // namespace culens

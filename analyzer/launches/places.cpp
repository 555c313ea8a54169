#include "analyzer/launches/places.h"

#include <clang/Basic/SourceManager.h>

namespace culens {

Place Places::placeOf(clang::SourceLocation location) const {
  const clang::PresumedLoc place = sources_.getPresumedLoc(sources_.getFileLoc(location));
  if (place.isInvalid())
    return {};
  return {place.getFilename(), static_cast<int>(place.getLine()), static_cast<int>(place.getColumn())};
}

bool Places::isUsers(clang::SourceLocation location) {
  if (location.isInvalid())
    return false;
  location = sources_.getExpansionLoc(location);
  const auto [entry, is_new] = is_users_.try_emplace(sources_.getFileID(location));
  if (is_new)
    entry->second =
        !sources_.isInSystemHeader(location) && !request_.is_toolkit_file(sources_.getFilename(location).str());
  return entry->second;
}

} // namespace culens
